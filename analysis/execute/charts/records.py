"""Note what matplotlib is told but does not keep."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any
from weakref import WeakKeyDictionary

from matplotlib.axes import Axes
from matplotlib.container import PieContainer
from matplotlib.legend import Legend

pies: WeakKeyDictionary[Axes, list[PieContainer]] = WeakKeyDictionary()
medians: WeakKeyDictionary[Axes, list[tuple[Any, float]]] = WeakKeyDictionary()
"""The line across each box, and its value."""
handles: WeakKeyDictionary[Legend, list[Any]] = WeakKeyDictionary()
"""The artists that a legend stands for; it holds only copies of their looks."""


def install() -> None:
    _after(Axes, "pie", _pie)
    _after(Axes, "bxp", _boxes)
    _after(Legend, "__init__", _legend)


def forget(axes: Axes) -> None:
    pies.pop(axes, None)
    medians.pop(axes, None)


def _after(owner: type, name: str, note: Callable[..., None]) -> None:
    method = getattr(owner, name)

    @wraps(method)
    def noting(*args: Any, **options: Any) -> Any:
        result = method(*args, **options)
        note(result, *args, **options)
        return result

    setattr(owner, name, noting)


def _pie(pie: PieContainer, axes: Axes, /, *_: Any, **__: Any) -> None:
    pies.setdefault(axes, []).append(pie)


def _boxes(drawn: Any, axes: Axes, /, bxpstats: Sequence[Any], *_: Any, **__: Any) -> None:
    values = [box["med"] for box in bxpstats]
    medians.setdefault(axes, []).extend(zip(drawn["medians"], values, strict=True))


def _legend(_: None, legend: Legend, /, parent: Any, *args: Any, **options: Any) -> None:
    given = args[0] if args else options["handles"]
    if isinstance(given, list | tuple):
        handles[legend] = list(given)
