"""Find figures and names that the model typed but that nothing it was shown supports."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from analysis.results import Column, Dataset, tables_in

# Digits that continue a Latin word (Q3, H1) are part of a name.
NUMBER = re.compile(r"(?<![A-Za-z_\d])\d+(?:(?:[.,]|[ \u00a0\u202f](?=\d{3}\b))\d+)*(?:e[+-]?\d+)?")
LIST_MARKER = re.compile(r"^\s*\d{1,2}[.)]\s", re.MULTILINE)
SCALES = {
    re.compile(r"\s*(%|％|(?:st|nd|rd|th) percentile|per ?cent|points?\b|pp\b)", re.I): -2,
    re.compile(r"\s*(k\b|thousand|tsd|тыс|千|천)", re.I): 3,
    re.compile(r"\s*(万|만)"): 4,
    re.compile(r"\s*(mn?\b|mio|mill[ió]|млн|百万)", re.I): 6,
    re.compile(r"\s*(億|亿|억)"): 8,
    re.compile(r"\s*(bn?\b|billion|mrd|milliard|млрд)", re.I): 9,
}


def unsupported(text: str, evidence: str) -> list[str]:
    """Numbers in `text` that are not in `evidence`, allowing for rounding and a stated scale."""
    known = {n for match in NUMBER.finditer(evidence) for n in _every_reading(match[0])}
    text = LIST_MARKER.sub("", text)
    return [m[0] for m in NUMBER.finditer(text) if not _supported(m[0], text[m.end() :], known)]


def unsupported_names(
    text: str, evidence: str, datasets: Sequence[Dataset], *, may_list: bool = False
) -> list[str]:
    """Cell values that `text` names and `evidence` does not: a guess at the winner, say."""
    columns = [column for table in tables_in(datasets) for column in table.columns]
    evidence = " ".join([evidence, *(column.name for column in columns)]).casefold()
    guesses = set()
    for column in columns:
        named = _named(text, column)
        if not (may_list and len(named) >= min(3, len(column.common))):
            guesses |= {n for n in named if len(n) > 3 and n.casefold() not in evidence}
    return sorted(guesses)


def picked_names(text: str, literals: Sequence[str], datasets: Sequence[Dataset]) -> list[str]:
    """Values that `text` singles out, though the code works on their rivals too."""
    picks = set()
    for column in (column for table in tables_in(datasets) for column in table.columns):
        rivals, named = set(column.common).intersection(literals), set(_named(text, column))
        if named < rivals:
            picks |= named
    return sorted(picks)


def _named(text: str, column: Column) -> list[str]:
    return [n for n in column.common if n in text and re.search(rf"\b{re.escape(n)}\b", text)]


def _supported(written: str, after: str, known: set[Decimal]) -> bool:
    powers = [0, *(power for word, power in SCALES.items() if word.match(after))]
    if readings := list(_readings(written)):
        return any(_rounds_from(known, figure, power) for figure in readings for power in powers)
    return known.issuperset(_parts(written))  # not one number: 31.12.2024, or 1,2,3


def _rounds_from(known: set[Decimal], figure: Decimal, power: int) -> bool:
    last_place = int(figure.as_tuple().exponent)
    if last_place == 0 and figure >= 1000:  # 1,235,000 is rounded too, down to two digits
        last_place = min(int(figure.normalize().as_tuple().exponent), figure.adjusted() - 1)
    half_step = Decimal(5).scaleb(last_place - 1 + power)
    return any(abs(number - figure.scaleb(power)) <= half_step for number in known)


def _every_reading(written: str) -> list[Decimal]:
    """Output puts numbers side by side, so "12 345" may be two of them."""
    apart = [n for word in written.split() for n in list(_readings(word)) or _parts(word)]
    return [*_readings(written), *apart]


def _readings(written: str) -> Iterator[Decimal]:
    """With a decimal point and with a decimal comma, as far as the grouping allows."""
    for point, marks in ((".", ","), (",", ".")):
        whole = rf"(\d+|[1-9]\d{{0,2}}([{marks}\s]\d{{2,3}})*[{marks}\s]\d{{3}})"
        if re.fullmatch(rf"{whole}([{point}]\d+)?(e[+-]?\d{{1,3}})?", written):
            yield Decimal(re.sub(rf"[{marks}\s]", "", written).replace(point, "."))


def _parts(written: str) -> list[Decimal]:
    return [Decimal(part) for part in re.findall(r"\d+", written)]
