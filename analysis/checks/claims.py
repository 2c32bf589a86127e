"""Find directions, winners and verdicts that were typed rather than computed."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

from analysis.results import Column

CLAUSE_END = re.compile(r"[.!?;]\s+|[。\n]")
FIGURE = r"[$€£¥]?(\d[\d,]*(?:\.\d+)?)"
CURRENCIES = {"$": "USD|dollar", "€": "EUR|euro", "£": "GBP|pound", "¥": "JPY|CNY|yen|円|元|￥"}


def unfounded(sentence: str) -> list[str]:
    """For a sentence that was written before its result."""
    found = []
    for clause in CLAUSE_END.split(sentence):
        kinds = ["up", "down", "comparison"] if not _pattern("describing").search(clause) else []
        matches = (_pattern(kind).search(clause) for kind in [*kinds, "verdict"])
        found += [match[0].strip(" ,.:(") for match in matches if match]
    return found


def contradictions(text: str) -> Iterator[str]:
    """A direction that its own figures deny, as in "rose by -4%" or "fell from 5 to 9"."""
    for kind in ("up", "down"):
        for match in _pattern(kind).finditer(text):
            rest = text[match.end() :]
            if signed := re.match(r"\s*((by|of|um|de|un)\s+)?[$€£¥]?[-−]\S*\d\S*", rest):
                yield f"{match[0]}{signed[0]}".rstrip(".,")
            elif ends := re.match(rf",? from {FIGURE}%? to {FIGURE}(?![\d,.]*\s?[kmbt]\w*)", rest):
                start, end = (float(each.replace(",", "")) for each in ends.groups())
                is_years = all(re.fullmatch(r"(19|20)\d\d,?", each) for each in ends.groups())
                if not is_years and (start > end if kind == "up" else start < end):
                    yield f"{match[0]}{ends[0]}"


def winners(sentence: str, columns: Sequence[Column]) -> list[str]:
    """Cell values that a sentence ranks, which the question's naming them does not excuse."""
    names = (name for column in columns for name in _named(sentence, column))
    return [n for n in names if _pattern("winner").match(sentence.partition(n)[2])]


def unsupported_names(
    text: str, evidence: str, columns: Sequence[Column], *, may_list: bool = False
) -> list[str]:
    """Cell values that `text` names and `evidence` does not: a guess at the winner, say."""
    evidence = " ".join([evidence, *(column.name for column in columns)]).casefold()
    guesses = set()
    for column in columns:
        named = _named(text, column)
        if not (may_list and len(named) >= min(3, len(column.common))):
            # A short one is too often an ordinary word.
            long = (n for n in named if len(n) > (3 if n.isascii() else 1))
            guesses |= {n for n in long if n.casefold() not in evidence}
    return sorted(guesses)


def foreign_currencies(text: str, columns: Sequence[Column], evidence: str) -> list[str]:
    """Signs of a currency that the file's amounts are not in."""
    stated = " ".join(f"{column.name} {column.unit}" for column in columns)

    def named(within: str) -> set[str]:
        patterns = {sign: rf"[{sign}]|(?<![a-z])({words})" for sign, words in CURRENCIES.items()}
        return {sign for sign, pattern in patterns.items() if re.search(pattern, within, re.I)}

    allowed = named(f"{stated} {evidence}") if named(stated) else CURRENCIES
    return [sign for sign in CURRENCIES if sign in text and sign not in allowed]


def _named(text: str, column: Column) -> list[str]:
    def stands_alone(name: str) -> bool:
        return bool(re.search(rf"(?<![A-Za-z\d]){re.escape(name)}(?![A-Za-z\d])", text))

    return [n for n in column.common if n in text and any(map(str.isalpha, n)) and stands_alone(n)]


def _pattern(kind: str) -> re.Pattern[str]:
    return re.compile(_patterns()[kind], re.IGNORECASE | re.VERBOSE)


@cache
def _patterns() -> dict[str, str]:
    return tomllib.loads((files(__package__) / "claims.toml").read_text(encoding="utf-8"))
