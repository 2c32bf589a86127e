"""An answer in one line, to set beside the next run's."""

import re

from analysis.results import Answer, Note
from bot.replay.periods import MONTHS
from bot.replay.plan import Headline
from cards import content
from cards.numbers import format_column, is_number, with_unit
from cards.wording import clip

LONGEST = 200


def headline(answer: Answer, day: str, key: str) -> Headline:
    value, table = answer.value, answer.table
    # Text of several lines may be printed rows, which must not be kept.
    text = content.sentence(answer) if answer.text and "\n" not in answer.text else ""
    if not text and isinstance(value, int | float | str):
        text = with_unit(value, answer.unit)
    elif isinstance(value, int | float) and is_number(value) and not re.search(r"\d", text):
        text += f" ({with_unit(value, answer.unit)})"
    return Headline(
        text=clip(text, LONGEST),
        value=value if isinstance(value, int | float) and is_number(value) else None,
        highest="" if text else clip(_highest(answer), LONGEST),
        rows=table.row_count if table and not text else None,
        day=day,
        source=clip(", ".join(_files(answer)), 100),
        key=key,
    )


def now(new: Headline) -> Note:
    return Note.of(f"headline_{_kind(new)}", **_params(new))


def before(new: Headline, earlier: list[Headline]) -> list[Note]:
    if not (old := _previous(new, earlier)):
        return []
    notes = [Note.of(f"before_{_kind(old)}", day=old.day, source=old.source, **_params(old))]
    return notes + _change(old, new)


def is_unchanged(new: Headline, earlier: list[Headline]) -> bool:
    """Other files have given the very same figure."""
    if not (old := _previous(new, earlier)):
        return False
    if new.value is not None:
        return new.value == old.value
    line = new.text or new.highest
    return line == (old.text or old.highest) and bool(re.search(r"\d", line))


def added(new: Headline, earlier: list[Headline]) -> list[Headline]:
    return [*(each for each in earlier if each.key != new.key), new][-2:]


def _previous(new: Headline, earlier: list[Headline]) -> Headline | None:
    """The last run that was not this very one."""
    return next((each for each in reversed(earlier) if each.key != new.key), None)


def _change(old: Headline, new: Headline) -> list[Note]:
    if new.value is None or old.value is None or _words(new) != _words(old):
        return []
    if scale := _percent_scale(new.value, new.text):
        return [Note.of("before_points", change=f"{(new.value - old.value) * scale:+z,.1f}")]
    if old.value > 0:
        return [Note.of("before_change", change=f"{new.value / old.value - 1:+z,.1%}")]
    return []


def _percent_scale(value: float, text: str) -> int | None:
    """100 if the text gives it as a percentage, and 1 if it is one already."""
    for whole, decimals in re.findall(r"(\d+)(\.\d+)? ?[%％]", text):
        for scale in (100, 1):
            if f"{abs(value) * scale:.{len(decimals[1:])}f}" == whole + decimals:
                return scale
    return None


def _words(line: Headline) -> str:
    """If they differ, as when another region leads, the two figures are not of one thing."""
    return re.sub(rf"[\d.,-]|{'|'.join(MONTHS)}", "", line.text)


def _files(answer: Answer) -> list[str]:
    """A kept table has the same name each month, and so says nothing."""
    files = [each for each in answer.recipe.inputs if not each.is_kept] if answer.recipe else []
    read = {each.version for each in answer.sources}
    return [each.name for each in files if each.version in read] or [each.name for each in files]


def _highest(answer: Answer) -> str:
    """Only of groups, since a table of the file's own rows must not be kept."""
    table, steps = answer.table, (s for each in answer.workings.selections for s in each.steps)
    if not table or len(table.columns) != 2 or not any(step.by for step in steps):
        return ""
    pairs = [(b, a) for a, b in table.rows if isinstance(b, int | float) and is_number(b)]
    if not pairs or len(table.rows) < table.row_count:
        return ""
    most, name = max(pairs, key=lambda pair: pair[0])
    return f"{name}, {format_column(table.columns[1], [most], ''.join(table.units[1:]))[0]}"


def _kind(line: Headline) -> str:
    if line.text:
        return "text"
    if line.highest:
        return "highest"
    return "other" if line.rows is None else "rows"


def _params(line: Headline) -> dict[str, str | int]:
    return (
        {"text": line.text or line.highest}
        if line.rows is None or line.highest
        else {"count": line.rows}
    )
