"""Find directions, winners and verdicts that were typed rather than computed."""

import re
import tomllib
from calendar import day_name, month_name
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

from analysis.checks.figures import Known
from analysis.results import Column

CLAUSE_END = re.compile(r"[.!?;]\s+(?!of\b)|[。\n]")
# Neither scaled, nor the day of a month.
FIGURE = r"[$€£¥]?(?<![-−\d.,])(\d[\d,]*+(?:\.\d+)?+)(?![kKmMbB]| (?:[mb]illion|thousand|[A-Z]))"
WHEN = r"(?: (?:in|last) (?:the )?\w+(?: \d{4}| quarter| half)?)?"
FROM_TO = re.compile(rf",? from {FIGURE}%?{WHEN} to {FIGURE}")
TO_FROM = re.compile(rf" to {FIGURE}%?{WHEN},? from {FIGURE}")
AGAINST = re.compile(
    rf"{FIGURE}%?(?: [a-z]+)? (?:is|was) (higher|greater|larger|lower|less|smaller) than "
    rf"(?:[^\s\d]+ ){{0,3}}{FIGURE}"
)
BY = re.compile(r"\s*(?:by |of )?[$€£¥]?(\d[\d,.]*(?: ?%)?)")
PLUS = re.compile(r"(?<!\w)\+[$€£¥]?(\d[\d,.]*(?: ?%)?)")
MINUS = re.compile(r"(?<![\w.])[-−][\d.,]+%?\s?$|[-−][\d.,]+%の?$")
PERIODS = Column(name="", type="text", common=[*month_name[1:], *day_name, "Q1", "Q2", "Q3", "Q4"])
CURRENCIES = {"$": "USD|dollar", "€": "EUR|euro", "£": "GBP|pound", "¥": "JPY|CNY|yen|円|元|￥"}


def typed(sentence: str, columns: Sequence[Column]) -> list[str]:
    """All that a sentence claims, if it was written before its result."""
    if " " not in sentence and sentence.isascii():  # a column's name, or a label
        return []
    for name in (column.name for column in columns if " " in column.name):
        sentence = sentence.replace(name, "it")
    verdicts = (_pattern("verdict").search(clause) for clause in CLAUSE_END.split(sentence))
    found = [match[0].strip(" ,.:(") for match in verdicts if match]
    return movements(sentence, "comparison") + found + winners(sentence, columns)


def movements(text: str, *more: str) -> list[str]:
    return [
        match[0].strip(" ,.:(")
        for clause in CLAUSE_END.split(text)
        for kind in ("up", "down", *more)
        if (match := _pattern(kind).search(clause))
        if not _pattern("picking").search(clause[: match.start()])
        if not _pattern("picked").match(clause[match.end() :])
    ]


def statements(talk: str) -> str:
    """Without its offers, questions and examples."""
    sentences = re.split(r"(?<=[.!?])\s+|\n", talk)
    return "\n".join(each for each in sentences if not _pattern("offering").search(each))


def reversed_signs(text: str, printed: Sequence[str]) -> Iterator[str]:
    """A rise by a figure that was only ever seen with a minus."""
    output = "\n".join(printed)
    rises = (BY.match(text, match.end()) for match in _pattern("up").finditer(text))
    for match in filter(None, [*rises, *PLUS.finditer(text)] if "-" in output else []):
        positives = Known(re.sub(r"(?<![\d.,])-[\d.,]+", " ", output))
        if positives.unsupported(match[1]) and not Known(output).unsupported(match[1]):
            yield f"a rise of {match[1]}"


def contradictions(text: str) -> Iterator[str]:
    """A direction that its own figures deny, as in "rose by -4%" or "fell from 5 to 9"."""
    for kind in ("up", "down"):
        for match in _pattern(kind).finditer(text):
            rest = text[match.end() :]
            if signed := re.match(r"\s*((by|of|um|de|del|un)\s+)?[$€£¥]?[-−]\S*\d\S*", rest):
                yield f"{match[0]}{signed[0]}".rstrip(".,")
            if kind == "up" and (before := MINUS.search(text[: match.start()][-30:])):
                yield f"{before[0]}{match[0]}"
            for pattern, should_rise in [(FROM_TO, kind == "up"), (TO_FROM, kind == "down")]:
                if (ends := pattern.match(rest)) and _denies(should_rise, *ends.groups()):
                    yield f"{match[0]}{ends[0]}"
    for pair in AGAINST.finditer(text):
        if _denies(pair[2] in ("lower", "less", "smaller"), pair[1], pair[3]):
            yield f"{pair[2]} than"


def _denies(should_rise: bool, *ends: str) -> bool:
    start, end = (float(each.replace(",", "")) for each in ends)
    are_dates = any(re.fullmatch(r"(19|20)\d\d,?", each) for each in ends)
    return not are_dates and (start > end if should_rise else start < end)


def winners(sentence: str, columns: Sequence[Column]) -> list[str]:
    """Cell values that a sentence ranks, which the question's naming them does not excuse."""
    names = (name for column in [*columns, PERIODS] for name in _named(sentence, column))
    return [
        name
        for before, name, after in map(sentence.partition, names)
        if _pattern("winner").match(after) or _pattern("winner_is").search(before)
    ]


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
