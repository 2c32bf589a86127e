"""What is known of where a pandas object came from. It travels on the object itself."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pandas as pd

from analysis.workings import DatePart, TestKind

FRAMES = (pd.DataFrame, pd.Series)
MARK = "_sheetmate_trail"


@dataclass(frozen=True)
class Field:
    """A column. With no `table` its values were calculated, and are not the file's."""

    column: str
    table: str = ""
    unit: str = ""
    part: DatePart = ""
    frequency: str = ""
    """Of the periods that its dates were put into."""
    is_edited: bool = False
    """It was trimmed, say, or converted."""
    is_adjusted: bool = False
    """Its values were changed in a way that a reader should know of."""
    is_repeated: bool = False
    """A join has copied its values."""
    blank_for: str | None = None
    """It is blank just for the rows of this table that a join found no match for."""
    sides: tuple[str, str] | None = None
    """It tells which of these two joined tables each row is from."""


@dataclass(frozen=True)
class Test:
    kind: TestKind
    field: Field | None = None
    values: tuple[Hashable, ...] = ()
    parts: tuple["Test", ...] = ()


@dataclass(frozen=True, eq=False)
class Rows:
    tables: tuple[str, ...]
    frame: pd.DataFrame | None
    """A snapshot of them with all their columns, unless they have been changed since."""
    tests: tuple[Test, ...] = ()
    is_numbered: bool = True
    """Their index holds row numbers, and no data."""


Keys = tuple[tuple[Field | None, "pd.Series[Any] | None"], ...]


@dataclass(frozen=True, eq=False)
class Trail:
    rows: Rows | None = None
    """None once they have been summed up."""
    fields: Mapping[Hashable, Field] = field(default_factory=dict)
    field: Field | None = None
    test: Test | None = None
    """What a Series of true and false says."""
    by: Keys = ()
    """What it is grouped by, with the keys where they are at hand."""
    order: Test | None = None
    """Whether the largest or the smallest come first."""
    is_narrowed: bool = False
    """It is a summary, of which only some lines were taken."""
    is_keyed: bool = False
    """It is a summary, with its groups' keys for an index."""


class Seen(NamedTuple):
    """`data` is a frame or a Series, also where the object was its `.loc`, `.dt` or groups."""

    data: Any
    trail: Trail

    @property
    def field(self) -> Field | None:
        return self.trail.field

    def field_of(self, label: Hashable) -> Field:
        return self.trail.fields.get(label) or Field(label if isinstance(label, str) else "")

    def column(self, label: Hashable) -> "Seen":
        return Seen(self.data[label], Trail(self.trail.rows, field=self.field_of(label)))

    def has(self, label: object) -> bool:
        is_frame = isinstance(self.data, pd.DataFrame)
        return is_frame and isinstance(label, str | int) and label in self.data.columns

    def but(self, **changes: Any) -> Trail:
        return replace(self.trail, **changes)


NOTHING = Trail()


def seen(thing: object) -> Seen | None:
    if isinstance(thing, FRAMES):
        return Seen(thing, vars(thing).get(MARK, NOTHING))
    is_helper = type(thing).__module__.startswith("pandas")
    return getattr(thing, "__dict__", {}).get(MARK) if is_helper else None


def mark(thing: object, trail: Trail, data: object = None) -> None:
    """Past pandas' own `__setattr__`, which would take it for a column."""
    if isinstance(thing, FRAMES):
        vars(thing)[MARK] = trail
    elif type(thing).__module__.startswith("pandas") and hasattr(thing, "__dict__"):
        vars(thing)[MARK] = Seen(data, trail)


def from_file(frame: pd.DataFrame, table: str, units: Mapping[str, str]) -> None:
    fields: dict[Hashable, Field] = {x: Field(x, table, units.get(x, "")) for x in frame.columns}
    mark(frame, Trail(Rows((table,), snapshot(frame, fields)), fields))


def rows_tested(mask: object) -> pd.DataFrame | None:
    trail = known.trail if (known := seen(mask)) else NOTHING
    frame = trail.rows.frame if trail.rows and trail.test else None
    return frame if known and frame is not None and frame.index.equals(known.data.index) else None


def snapshot(frame: pd.DataFrame, fields: Mapping[Hashable, Field]) -> pd.DataFrame:
    """It shares the frame's memory, but not its later changes or the rest of its trail."""
    mark(copy := frame.copy(deep=False), Trail(fields=fields))
    return copy


def copy_of(data: Any) -> Any:
    """With its trail, and safe from later changes."""
    mark(copy := data.copy(deep=False), vars(data).get(MARK, NOTHING))
    return copy


def units_of(data: object) -> list[str]:
    """Of each column, where it is still known."""
    if not (known := seen(data)):
        return []
    if isinstance(data, pd.Series):
        return [known.field.unit if known.field else ""]
    return [known.field_of(label).unit for label in known.data.columns]


class Call(NamedTuple):
    """A method that has returned, or a function, whose first argument counts as its subject."""

    name: str
    subject: Seen
    args: tuple[Any, ...]
    options: Mapping[str, Any]
    result: Any

    def given(self, place: int, name: str, default: Any = None) -> Any:
        return self.args[place] if place < len(self.args) else self.options.get(name, default)


def listed(labels: Any) -> list[Any]:
    """pandas takes one label or several in the same place."""
    return list(labels) if isinstance(labels, list | tuple) else [] if labels is None else [labels]
