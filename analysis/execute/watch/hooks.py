"""What rewritten code calls. Each hook does what the code said, then shows it to an Observer."""

import operator
import re
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from analysis.execute.watch import follow, rounding
from analysis.execute.watch.lookups import Tables
from analysis.execute.watch.observer import Observer
from analysis.execute.watch.record import Record
from analysis.execute.watch.trail import FRAMES, MARK, Call, Seen, mark, seen

PERCENT_SIGN = re.compile(r"\s?(%|％|per ?cent)")


class Watch:
    def __init__(self, names: dict[str, Any], tables: Tables) -> None:
        self.record = Record(tables)
        self.observer = Observer(self.record)
        self.has_lost_track = False
        # A formula finds `np` among the globals of its caller.
        self._invoke = eval("lambda function, args, options: function(*args, **options)", names)

    def method(self, owner: Any, name: str, /, *args: Any, **options: Any) -> Any:
        subject = seen(owner)
        if name == "round" and (subject or isinstance(owner, np.floating | np.ndarray)):
            function = rounding.nudged(owner).round
        else:
            function = self.attribute(owner, name) if not subject else getattr(owner, name)
        if name == "format" and isinstance(owner, str):
            args = tuple(map(rounding.shown, args))
            options = {key: rounding.shown(value) for key, value in options.items()}
        variables: Mapping[str, Any] = {}
        if name in ("query", "eval") and (subject or owner is pd):
            caller = sys._getframe(1)  # where its @names are
            variables = caller.f_globals | dict(caller.f_locals)
            options = {"local_dict": variables} | options
        if not subject:
            return self.call(function, *args, **options)
        return self._call(name, function, subject, args, options, variables)

    def call(self, function: Any, /, *args: Any, **options: Any) -> Any:
        given = args
        if function is np.round and args:
            given = (rounding.nudged(args[0]), *args[1:])
        result = self._invoke(function, given, options)
        if function is isinstance or not (args or options):
            return result
        if function is pd.concat and isinstance(result, pd.DataFrame):
            self.observe(self._stacked, args[0] if args else options["objs"], result)
        elif args and (subject := seen(args[0])) and not _is_the_codes(function):
            name = getattr(function, "__name__", "")
            self.observe(self.observer.called, Call(name, subject, args[1:], options, result), {})
        elif not _is_the_codes(function):
            self.observe(self.observer.used, *args, *options.values())
        return result

    def attribute(self, owner: Any, name: str) -> Any:
        result = getattr(owner, name)
        if subject := seen(owner):
            self.observe(self.observer.got, subject, name, result)
        return result

    def item(self, owner: Any, key: Any) -> Any:
        try:
            result = owner[key]
        except KeyError:
            if subject := seen(owner):
                self.observe(self.observer.lacked, subject, key)
            raise
        # The rows that `apply` hands out are many, and have nothing to tell.
        is_telling = isinstance(result, FRAMES) or MARK in getattr(owner, "__dict__", ())
        if is_telling and (subject := seen(owner)):
            self.observe(self.observer.picked, subject, key, result)
        return result

    def operate(self, name: str, *operands: Any) -> Any:
        if name == "mod" and isinstance(template := operands[0], str):
            values = operands[1] if isinstance(operands[1], tuple) else operands[1:]
            is_named = isinstance(operands[1], Mapping)
            return template % (operands[1] if is_named else tuple(map(rounding.shown, values)))
        result = getattr(operator, name)(*operands)
        if isinstance(result, FRAMES):
            self.observe(self.observer.operated, name, list(operands), result)
        return result

    def show(self, value: Any, following: str) -> Any:
        """A percentage is held as a fraction, so its number is another before a typed % sign."""
        if self.observer.unit_of(value) == "%" and PERCENT_SIGN.match(following):
            value = float(f"{value * 100:.15g}")
        return rounding.shown(self.use(value))

    def use(self, thing: Any) -> Any:
        if seen(thing):
            self.observe(self.observer.used, thing)
        return thing

    def target(self, owner: Any) -> Any:
        return _Target(self, owner, subject) if (subject := seen(owner)) else owner

    def changing(self, owner: Any, name: str) -> Any:
        if isinstance(owner, FRAMES) and name not in ("index", "name") and (it := seen(owner)):
            self.observe(self.observer.changed, it, name if it.has(name) else None, None)
        return owner

    def observe(self, look: Callable[..., Any], *at: Any) -> Any:
        """pandas has more forms than can be foreseen, and one of them must not spoil the run."""
        try:
            return look(*at)
        except MemoryError:
            raise
        except Exception:
            self.has_lost_track = True

    def _call(
        self,
        name: str,
        function: Any,
        subject: Seen,
        args: tuple[Any, ...],
        options: dict[str, Any],
        variables: Mapping[str, Any],
    ) -> Any:
        data = subject.data
        if in_place := options.get("inplace"):
            subject = Seen(data.copy(deep=False), subject.trail)
        result = self._invoke(function, args, options)
        call = Call(name, subject, args, options, data if in_place else result)
        self.observe(self.observer.called, call, variables)
        return result

    def _stacked(self, given: Any, result: pd.DataFrame) -> None:
        frames = given.values() if isinstance(given, Mapping) else given
        parts = [known for each in frames if (known := seen(each))]
        if parts and (trail := follow.stacked(parts, result)):
            mark(result, trail)
        else:
            self.observer.used(*(part.data for part in parts))


class _Target:
    """Stands in for what is being assigned to."""

    def __init__(self, watch: Watch, owner: Any, subject: Seen) -> None:
        self._watch, self._owner, self._subject = watch, owner, subject

    def __getitem__(self, key: Any) -> Any:
        return self._owner[key]

    def __delitem__(self, key: Any) -> None:
        del self._owner[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._owner[key] = value
        is_whole = self._owner is self._subject.data
        label = key if is_whole else key[-1] if isinstance(key, tuple) else None
        changed = self._watch.observer.changed
        self._watch.observe(changed, self._subject, label, value if is_whole else None)


def _is_the_codes(function: Any) -> bool:
    """Its own functions are watched from within."""
    return getattr(function, "__module__", "") == "__main__"
