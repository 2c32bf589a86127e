"""Whose turn is in hand, and what it has cost so far. It holds no content."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Meter:
    turn: str = ""
    person: str = ""
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """By stage."""
    tokens: Counter[str] = field(default_factory=Counter)
    """The model's `input` and `output`."""
    stops: Counter[str] = field(default_factory=Counter)
    """Sandboxes that gave no result, by reason."""


_in_hand: ContextVar[Meter | None] = ContextVar("meter", default=None)


def meter() -> Meter:
    """Outside a turn, one that nobody reads."""
    return _in_hand.get() or Meter()


@contextmanager
def metering(turn: str, person: str) -> Iterator[Meter]:
    before = _in_hand.set(new := Meter(turn, person))
    try:
        yield new
    finally:
        _in_hand.reset(before)


@contextmanager
def stage(name: str) -> Iterator[None]:
    start = time.perf_counter()
    try:
        yield
    finally:
        meter().seconds[name] += time.perf_counter() - start
