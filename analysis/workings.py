"""How a result was worked out, and what was noticed on the way, as seen while the code ran."""

from typing import Annotated, Literal

from pydantic import Field

from analysis.data import Cell, Data

LONGEST_WORDS = 300
Words = Annotated[str, Field(max_length=LONGEST_WORDS)]

TestKind = Literal[
    "all", "any", "not", "other",
    "is", "is_not", "above", "at_least", "below", "at_most", "between", "after", "before", "since",
    "until", "contains", "starts", "ends", "blank", "filled", "true", "false",
    "complete", "unrepeated", "first", "last", "largest", "smallest",
    "repeated", "repeated_row", "listed", "unlisted", "matched", "unmatched", "only_in",
]  # fmt: skip
How = Literal["sum", "mean", "median", "min", "max", "count", "filled", "distinct", "spread"]
DatePart = Literal[
    "", "year", "quarter", "month", "week", "day", "weekday", "weekday_number", "hour", "period",
    "band",
]  # fmt: skip
FindingKind = Literal[
    "misspelt", "absent", "no_column", "spellings", "outside", "last_day", "multiplied", "lost",
    "text_as_number", "wrong_type", "unmatched", "partial", "tie", "assumed", "fraction", "nothing",
    "blank_keys",
]  # fmt: skip


class Subject(Data):
    """A column, a part of its dates, or its bands. It has no name if it was calculated."""

    column: Words = ""
    part: DatePart = ""
    is_adjusted: bool = False


class Condition(Data):
    test: TestKind
    subject: Subject = Subject()
    values: list[Cell | Subject] = []
    parts: list["Condition"] = []


class Step(Data):
    how: How
    subject: Subject
    by: list[Subject] = []


class Selection(Data):
    """Rows that the code drew on. Several tables were joined or stacked."""

    tables: list[str]
    row_count: int
    conditions: list[Condition] = []
    steps: list[Step] = []
    blanks: dict[str, int] = {}
    """How many of the rows lack a value that a step needs, by column."""

    @property
    def is_total_of_nothing(self) -> bool:
        counts = ("count", "filled", "distinct")
        return not self.row_count and any(step.how not in counts for step in self.steps)


class Finding(Data):
    """Something that may make a result wrong. Its kind's wording says what the rest means."""

    kind: FindingKind
    column: Words = ""
    value: Words = ""
    others: list[Words] = Field([], max_length=12)
    count: int = 0
    elsewhere: Words = ""
    """Another column, which does hold the value."""


class Workings(Data):
    selections: list[Selection] = []
    later: list[Condition] = []
    """Filters on what had been calculated from the rows."""
    then: list[How] = []
    """Averages of it."""
