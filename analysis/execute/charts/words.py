"""Reword labels that are written the way Python prints them."""

import calendar
import re
from itertools import pairwise

SHORT = dict(
    zip(
        [*calendar.month_name, *calendar.day_name],
        [*calendar.month_abbr, *calendar.day_abbr],
        strict=True,
    )
)
BIN = re.compile(r"\((-?[\d.]+?)(?:\.0)?, (-?[\d.]+?)(?:\.0)?\]")
NUMBER = re.compile(r"[-−]?\d[\d,]*(\.\d+)?")


def caption(label: str) -> str:
    """`unit_price` becomes "Unit price", and `[region, year]` "Region, year"."""
    if not re.fullmatch(r"\[?\w+(, ?\w+)*\]?", label):
        return label
    parts = [part for part in re.split(", ?", label.strip("[]")) if part != "None"]
    if not all(part.isidentifier() for part in parts):
        return label
    words = ", ".join(parts).replace("_", " ").strip()
    return words.capitalize() if words.islower() and words.isascii() else words


def names(labels: list[str]) -> list[str]:
    """A rule applies only if it suits every label, so that a cell's own brackets stay."""
    if all(re.search(r"\d 00:00:00($|[,)])", label) for label in labels):
        labels = [label.replace(" 00:00:00", "") for label in labels]
    if all(bins := [BIN.fullmatch(label) for label in labels]):
        return [f"{found[1]} – {found[2]}" for found in bins if found]
    if all(re.fullmatch(r"\(.+, .+\)", label) for label in labels):
        return [", ".join(p.strip("'") for p in label[1:-1].split(", ")) for label in labels]
    if all(re.fullmatch(r"-?\d+\.0", label) for label in labels):
        return [label.removesuffix(".0") for label in labels]
    return labels


def series(labels: list[str]) -> list[str]:
    """Series are often named after columns, and matplotlib writes numbers as formulas."""
    labels = [re.sub(r"^\$\\mathdefault\{(.*)\}\$$", r"\1", label) for label in labels]
    return [
        label.replace("_", " ") if re.fullmatch("[a-z]+(_[a-z0-9]+)+", label) else label
        for label in names(labels)
    ]


def short_calendar(labels: list[str]) -> list[str]:
    return [SHORT[label] for label in labels] if SHORT.keys() >= set(labels) else labels


def count_evenly(labels: list[str]) -> bool:
    """True for numbers in equal steps: a reader can tell what any that are left out were."""
    if not all(NUMBER.fullmatch(label) for label in labels):
        return False
    numbers = [float(label.replace(",", "").replace("−", "-")) for label in labels]
    return len({f"{b - a:.6g}" for a, b in pairwise(numbers)}) <= 1
