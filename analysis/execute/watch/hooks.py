"""What rewritten code calls. Each hook does what the code said, then shows it to an Observer."""

import operator
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.execute.watch import rounding
from analysis.execute.watch.nearest import Tables
from analysis.execute.watch.observer import Observer
from analysis.execute.watch.record import Record
from analysis.execute.watch.trail import FRAMES, MARK, Call, Seen, seen

PLAIN = {str, int, float, dict, list, set, tuple}
NUMPY_ROUNDING = (np.round, np.around)
KEEPING_UNITS = (abs, float, rounding.rounded, rounding.around)


class Watch:
    def __init__(self, names: dict[str, Any], tables: Tables) -> None:
        self.record = Record(tables)
        self.observer = Observer(self.record)
        self.has_lost_track = False
        # A formula finds `np` among the globals of its caller.
        self._invoke = eval("lambda function, args, options: function(*args, **options)", names)

    def method(self, owner: Any, name: str, /, *args: Any, **options: Any) -> Any:
        if type(owner) in PLAIN and name not in ("format", "join"):
            return getattr(owner, name)(*args, **options)
        subject, variables = seen(owner), {}
        if name in ("query", "eval") and (subject or owner is pd):
            caller = sys._getframe(1)  # where its @names are
            variables = caller.f_globals | dict(caller.f_locals)
            options = {"local_dict": variables} | options
        if name == "round" and isinstance(owner, np.floating | np.ndarray):
            return self.call(rounding.around, owner, *args, **options)
        if not subject:
            return self.call(self.attribute(owner, name), *args, **options)
        is_rounding = name == "round" and isinstance(owner, FRAMES)
        function = partial(rounding.around, owner) if is_rounding else getattr(owner, name)
        data, in_place = subject.data, options.get("inplace")
        before = Seen(data.copy(deep=False), subject.trail) if in_place else subject
        result = self._invoke(function, args, options)
        call = Call(name, before, args, options, data if in_place else result)
        self.observe(self.observer.called, call, variables)
        return result

    def call(self, function: Any, /, *args: Any, **options: Any) -> Any:
        result = self._invoke(function, args, options)
        if args and any(function is each for each in KEEPING_UNITS):
            self.observer.figures.add(result, self.observer.figures.field_of(args[0]))
        is_the_codes = getattr(function, "__module__", "") == "__main__"  # watched from within
        is_plain = not options and len(args) == 1 and isinstance(args[0], str | int | float)
        if not (is_plain or is_the_codes or function is isinstance):
            self.observe(self.observer.given, function, args, options, result)
        return result

    def attribute(self, owner: Any, name: str) -> Any:
        result = getattr(owner, name)
        if name == "format" and isinstance(owner, str):
            return rounding.filling(owner)
        if owner is np and any(result is each for each in NUMPY_ROUNDING):
            return rounding.around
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
        # The rows of a loop are many, and have nothing to tell.
        is_telling = isinstance(result, FRAMES) or MARK in getattr(owner, "__dict__", ())
        if is_telling and (subject := seen(owner)):
            self.observe(self.observer.picked, subject, key, result)
        return result

    def leader(self, owner: Any) -> Any:
        """Goes before `.index[0]`, by which code names a winner."""
        if isinstance(owner, pd.Series):
            self.observe(self.observer.led, owner)
        return owner

    def operate(self, name: str, *operands: Any) -> Any:
        if name == "mod" and isinstance(operands[0], str):
            return rounding.filled(*operands)
        result = getattr(operator, name)(*operands)
        if isinstance(result, FRAMES):
            self.observe(self.observer.operated, name, list(operands), result)
        return result

    def show(self, value: Any) -> Any:
        return rounding.shown(self.use(value))

    def use(self, thing: Any) -> Any:
        if seen(thing):
            self.observe(self.observer.used, thing)
        return thing

    def target(self, owner: Any) -> Any:
        return _Target(self, owner, subject) if (subject := seen(owner)) else owner

    def observe(self, look: Callable[..., Any], *at: Any) -> Any:
        """pandas has more forms than can be foreseen, and one of them must not spoil the run."""
        try:
            return look(*at)
        except MemoryError:
            raise
        except Exception:
            self.has_lost_track = True


class _Target:
    """Stands in for what is being assigned to."""

    def __init__(self, watch: Watch, owner: Any, subject: Seen) -> None:
        vars(self).update(_watch=watch, _owner=owner, _subject=subject)  # past __setattr__

    def __getattr__(self, name: str) -> Any:
        return getattr(self._owner, name)

    def __getitem__(self, key: Any) -> Any:
        return self._owner[key]

    def __delitem__(self, key: Any) -> None:
        del self._owner[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        watch, owner, subject = self._watch, self._owner, self._subject
        owner[key] = value
        is_whole = owner is subject.data
        label = key if is_whole else key[-1] if isinstance(key, tuple) else None
        watch.observe(watch.observer.changed, subject, label, value if is_whole else None)

    def __setattr__(self, name: str, value: Any) -> None:
        watch, owner, subject = self._watch, self._owner, self._subject
        labels = getattr(owner, "columns", None)
        setattr(owner, name, value)
        if name == "columns":
            watch.observe(watch.observer.renamed, subject, labels)
        elif name == "index":
            watch.observe(watch.observer.relabelled, subject)
        elif subject.has(name):
            watch.observe(watch.observer.changed, subject, name, value)
