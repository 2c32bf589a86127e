"""The ways in which a user can correct how a file is read. Each is the phrase that asks for it."""

import re
from collections.abc import Iterable

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = ORDERS = "day first", "month first", "year first"
POINT, COMMA = MARKS = "decimal point", "decimal comma"
VISIBLE_ONLY, WITH_HIDDEN = "visible rows only", "hidden rows"
TOTALS_KEPT, TOTALS_OUT = "totals kept", "totals left out"
ODD_CELLS_BLANK, ODD_CELLS_KEPT = "odd cells blank", "odd cells kept"
LABELS_FILLED, LABELS_UNFILLED = "labels filled down", "labels as they are"
FOOTNOTES_KEPT, FOOTNOTES_OUT = "footnotes as data", "footnotes left out"
NO_HEADER = "no header"
HEADER_ROWS = re.compile(r"header rows? ([0-9]{1,7})(?: to ([0-9]{1,7}))?")

# Each pattern holds choices that rule each other out.
_OF_FILE = ["|".join(ORDERS), "|".join(MARKS), f"{VISIBLE_ONLY}|{WITH_HIDDEN}"]
_OF_TABLE = [
    f"{TOTALS_KEPT}|{TOTALS_OUT}",
    f"{ODD_CELLS_BLANK}|{ODD_CELLS_KEPT}",
    f"{LABELS_FILLED}|{LABELS_UNFILLED}",
    f"{FOOTNOTES_KEPT}|{FOOTNOTES_OUT}",
    f"{NO_HEADER}|{HEADER_ROWS.pattern}",
]
ANY = "|".join(_OF_FILE + _OF_TABLE)


def covers_file(choice: str) -> bool:
    """Whoever saved a file most likely wrote all of its tables in one way."""
    return bool(re.fullmatch("|".join(_OF_FILE), choice))


def rivals_of(choice: str, others: Iterable[str]) -> list[str]:
    """Those that it rules out, and itself."""
    group = next(group for group in _OF_FILE + _OF_TABLE if re.fullmatch(group, choice))
    return [other for other in others if re.fullmatch(group, other)]


def with_choice(earlier: list[str], choice: str) -> list[str]:
    rivals = rivals_of(choice, earlier)
    return [*(each for each in earlier if each not in rivals), choice]
