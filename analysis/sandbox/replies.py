"""Read what a worker sent. Only its first byte is sure to be from before the job ran."""

import builtins
import math
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter

from analysis.data import Data
from analysis.sandbox import CONFINED, NOT_CONFINED

Reason = Literal["time", "memory", "output", "crash", "setup"]
Mishap = Literal["killed", "disk"]
"""No fault of the job's: it was killed from outside, or the disk is full."""
Result = TypeVar("Result")

DEEPEST = 64
ERRORS = {name for name in vars(builtins) if name.endswith(("Error", "Exception"))}


class Stopped(Exception):
    """The job gave no usable result. `detail` is never the job's own text, so it may be logged."""

    def __init__(self, reason: Reason | Mishap, detail: str = "") -> None:
        super().__init__(detail or reason)
        self.reason, self.detail = reason, detail


class Envelope(Data):
    result: Any = None
    stopped: Literal["memory", "crash", "disk"] | None = None
    detail: str = ""


def opened(reply: bytes) -> Envelope | None:
    """None if it was cut short, or is no reply at all."""
    if reply.startswith(NOT_CONFINED):
        raise Stopped("setup", reply[1:200].decode(errors="replace"))
    try:
        return Envelope.model_validate_json(reply.removeprefix(CONFINED))
    except ValueError:
        return None


def result_in(envelope: Envelope, expect: TypeAdapter[Result], most_values: float) -> Result:
    if envelope.stopped:
        raise Stopped(envelope.stopped, envelope.detail if envelope.detail in ERRORS else "")
    try:
        _check_plain(envelope.result, most_values)
        return expect.validate_python(envelope.result)
    except ValueError:
        raise Stopped("crash") from None


def _check_plain(result: object, room: float) -> None:
    """What is deeper, or not finite, could not be stored as JSON and read again."""
    level: list[Any] = [result]
    for _ in range(DEEPEST):
        if not all(math.isfinite(each) for each in level if type(each) is float):
            raise ValueError("not finite")
        nested = [each for each in level if type(each) in (list, dict)]
        if (room := room - sum(map(len, nested))) < 0:
            raise Stopped("output")
        if not (level := [part for each in nested for part in _parts(each)]):
            return
    raise ValueError("too deep")


def _parts(nested: Any) -> Any:
    return nested.values() if type(nested) is dict else nested
