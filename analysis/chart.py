"""A chart as it leaves the sandbox: a picture, and what it shows."""

from typing import Annotated, Literal

from pydantic import Field

from analysis.data import Data

MOST_CHARTS = 4
MOST_PIXELS = 1024  # a side; Teams draws nothing larger
MOST_BYTES = 1_000_000  # likewise
MOST_SERIES = 6
LONGEST_TITLE, LONGEST_NAME = 200, 80

Kind = Literal[
    "bar", "grouped_bar", "stacked_bar", "line", "pie", "heatmap", "histogram", "box", "scatter"
]
Name = Annotated[str, Field(max_length=LONGEST_NAME)]
Count = Annotated[int, Field(ge=0, le=10**9)]


class Point(Data):
    """A stack's value is its total, a box's its median, and a slice's its percentage."""

    value: float = Field(allow_inf_nan=False)
    label: Name = ""
    series: Name = ""


class Chart(Data):
    """Untrusted code can forge every field. Those after `panels` are about the first panel."""

    png: bytes = Field(max_length=MOST_BYTES)
    title: str = Field("", max_length=LONGEST_TITLE)
    panels: Count = 1
    kind: Kind | None = None
    measure: Name = ""
    """The label of the axis that values are read from."""
    by: Name = ""
    """The label of the other axis."""
    series: list[Name] = Field([], max_length=MOST_SERIES)
    series_count: Count = 0
    highest: Point | None = None
    lowest: Point | None = None
