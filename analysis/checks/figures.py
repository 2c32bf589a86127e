"""Find figures that nothing the model was shown supports."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Iterator
from decimal import Decimal

# Digits that continue a Latin word (Q3, H1) are part of a name, unless that is a currency's.
NUMBER = re.compile(
    r"(?:(?<![A-Za-z_\d])|(?<=USD|EUR|GBP|JPY|KRW|CNY|CHF|INR|RMB)|(?<=\bRs))"
    r"(?:\d+(?:(?:[.,]|[ '’](?=\d{3}\b))\d+)*|(?<=[\s=<>])\.\d+)(?:e[+-]?\d+)?"
)
# The numbers of a list, and places in a ranking.
NO_FIGURE = re.compile(
    r"^\s*\d{1,2}[.)]\s|(?<=[:;.] )\(?\d\)\s|\b[Tt]op (3|\d?[05])\b(?![%.,]?\d|%)"
    r"|(?<!\d)1\w{1,2}(あたり|当たり|당)|(?<![\d.,])(-1|0) (to|and) \+?1(?![.,]?\d)|\b(to|of) 100%"
    r"|(?<!\d)[123](位|위|st\b|nd\b|rd\b)|\d\d?[〜~-]\d\d?[月월]|(#|No\. ?|第)[123](?![\d.,])",
    re.MULTILINE,
)
ROW_LABEL = re.compile(r"^\d{1,3}(?= {2,}\S)", re.MULTILINE)
MONTH_ENDS = {Decimal(day) for day in (1, 28, 29, 30, 31)}
HEDGE = re.compile(r"(about|almost|around|nearly|roughly|etwa|rund|environ|[約约약~]) ?\W?$", re.I)
CONVENTIONS = re.compile(
    r"significan|confidence|interval|\bCI\b|p-value|有意|유의|显著", re.IGNORECASE
)
LEVELS = re.compile(r"(?<![\d.,])(0\.05|9?5 ?%)(?![\d]| of)")
MONTH = r"(?:Jan|Feb|M[aä]r|Apr|Ma[yi]|Jun|Jul|Aug|Sep|O[ck]t|Nov|De[cz])(?:[a-z]{0,6}|\.)"
DAYS = r"\d\d?(?:st|nd|rd|th|\.)?(?:(?:\s?[-–]\s?| to | and )\d\d?(?:st|nd|rd|th|\.)?)?"
DATE = re.compile(
    r"(?<![\d.,])(?:\d{4}-\d\d(?:-\d\d)?(?:[T ]\d\d:\d\d(?::\d\d)?)?"
    r"|\d{1,4}([./])\d\d?\1(?:\d{4}|\d\d?)|\d\d?:\d\d(?::\d\d)?"
    rf"|{DAYS} (?:of )?{MONTH}\b|\b{MONTH} {DAYS}"
    r"|\d\d? ?[月월](?: ?\d\d? ?[日일])?)(?![\d%]|[.,]\d)"
)
SCALES = {
    r"%|(?:st|nd|rd|th) percentile|per ?cent|(?:percentage )?points?\b|pp\b": -2,
    r"prozent|パーセント|퍼센트": -2,
    r"k\b|thousand|tsd|tausend|mil\b|тыс|千(?!万)|천(?!만)": 3,
    r"[万만萬]": 4,
    r"lakh": 5,
    r"mn?\b|mio|mill(?:ion|ón|ones)|млн|百万|백만": 6,
    r"crore|千万|천만": 7,
    r"[億亿억]": 8,
    r"bn?\b|billion|mrd|milliard|млрд": 9,
    r"tn\b|trillion|[兆조]": 12,
}
MYRIADS = {"兆": 12, "조": 12, "億": 8, "亿": 8, "억": 8, "万": 4, "萬": 4, "만": 4, "": 0}
MYRIAD = re.compile(rf"(\d[\d,]*)([{''.join(MYRIADS)}]?)")
COMPOUND = re.compile(
    rf"(?<![\d.])(?:\d[\d,]*[{''.join(MYRIADS)}] ?)+\d[\d,]*[{''.join(MYRIADS)}]?"
)
SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
WORDS = dict(zip(f"{SMALL} sixteen seventeen eighteen nineteen".split(), range(1, 20), strict=True))
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
WORDS |= dict(zip(TENS, range(20, 100, 10), strict=True))
SPELT = re.compile(rf"\b(?:{'|'.join(WORDS)})(?:[- ](?:{'|'.join(WORDS)}|hundred))*\b", re.I)
LARGEST_LOOSE_WORD = 10  # "one of the two" is more often grammar than a figure


class Known:
    """The figures in some text. The parts of its dates support only dates, and years."""

    def __init__(self, text: str, counts: Collection[int] = ()) -> None:
        """`counts`, such as that of the columns, support no percentage and no decimal."""
        text, self._counts = _plain(text), {form for n in counts for form in (f"{n}", f"{n:,}")}
        self._in_dates = {n for date in DATE.finditer(text) for n in _parts(date[0])}
        self._text = text
        self._labels = set(ROW_LABEL.findall(text))
        self._counts |= self._labels
        text = ROW_LABEL.sub("", text)
        numbers = {n for m in NUMBER.finditer(DATE.sub(" ", text)) for n in _every_reading(m[0])}
        self._numbers = sorted(numbers)
        self._counts |= {str(n) for n in self._in_dates if n > 1000}

    def unsupported(self, text: str) -> list[str]:
        """Numbers in `text` that are not known, allowing for rounding and a stated scale."""
        text = NO_FIGURE.sub("", _plain(text))
        text = LEVELS.sub("", text) if CONVENTIONS.search(text) else text
        known = self._in_dates.union(self._numbers, MONTH_ENDS, *map(_parts, self._labels))
        dates = [m[0] for m in DATE.finditer(text) if not known.issuperset(_parts(m[0]))]
        text = DATE.sub(" ", text)
        return dates + [match[0] for match in NUMBER.finditer(text) if not self._has(match)]

    def unfounded_scales(self, followers: list[str]) -> list[str]:
        """Such as a "million" typed after a figure that nothing has divided."""
        scaled = ((after, _scales(after)) for after in followers)
        return [after.split()[0] for after, to in scaled if not self._may_be_scaled(Decimal(1), to)]

    def _has(self, match: re.Match[str]) -> bool:
        written, after = match[0], match.string[match.end() :]
        before = match.string[max(0, match.start() - 20) : match.start()]
        least = 100 if HEDGE.search(before) else 1000
        scales = _scales(after)
        if re.sub("[. '’](?=\\d{3})", ",", written) in self._counts and not scales:
            return True
        if re.search(r"\bp ?< ?$", before) and re.fullmatch(r"0?\.0*[15]", written):
            return any(0 < number <= Decimal(written) for number in self._numbers)
        if not (readings := list(_readings(written))):  # not one number: 1,2,3
            return set(self._numbers).issuperset(_parts(written))
        return any(
            self._rounds_to(figure, power, least)
            for figure in readings
            for power in ([*scales, 0] if self._may_be_scaled(figure, scales) else scales)
        )

    def _may_be_scaled(self, figure: Decimal, scales: list[int]) -> bool:
        """Whether the output may be in the stated scale already, such as in thousands."""
        if not scales or (scales[0] < 0 and figure >= 1):
            return True
        words = "|".join(word for word, power in SCALES.items() if power in scales)
        is_named = re.search(rf"(?<![a-z])({words})", self._text, re.IGNORECASE)
        return bool(is_named) or Decimal(10) ** abs(scales[0]) in self._numbers

    def _rounds_to(self, figure: Decimal, power: int, least: int) -> bool:
        last_place = int(figure.as_tuple().exponent)
        if last_place == 0 and figure >= least and not 1900 <= figure <= 2100:
            # 1,235,000 is rounded too, down to two digits.
            last_place = min(int(figure.normalize().as_tuple().exponent), figure.adjusted() - 1)
        half_step, middle = Decimal(5).scaleb(last_place - 1 + power), figure.scaleb(power)
        place = bisect_left(self._numbers, middle - half_step)
        return place < len(self._numbers) and self._numbers[place] <= middle + half_step


def _scales(after: str) -> list[int]:
    return [power for word, power in SCALES.items() if re.match(rf"\s*({word})", after, re.I)]


def _plain(text: str) -> str:
    """With ordinary digits for full-width ones, for 1億2000万 and for "forty"."""
    text = unicodedata.normalize("NFKC", re.sub("[²³¹]", "", text))
    text = re.sub(r"(?<=[万만億억])( ?\d)[千천]", r"\g<1>000", text)
    return SPELT.sub(_spelt, COMPOUND.sub(_compound, text))


def _compound(match: re.Match[str]) -> str:
    parts = MYRIAD.findall(match[0])
    return str(sum(int(n.replace(",", "")) * 10 ** MYRIADS[unit] for n, unit in parts))


def _spelt(match: re.Match[str]) -> str:
    number = 0
    for word in re.split("[- ]", match[0].lower()):
        number = number * 100 if word == "hundred" else number + WORDS.get(word, 0)
    is_scaled = re.match(r" (thousand|million|billion|per ?cent)", match.string[match.end() :])
    return str(number) if number > LARGEST_LOOSE_WORD or is_scaled else match[0]


def _every_reading(written: str) -> list[Decimal]:
    """Output puts numbers side by side, so "12 345" may be two of them."""
    words = re.split("[ ']", written)
    return [*_readings(written), *(n for x in words for n in list(_readings(x)) or _parts(x))]


def _readings(written: str) -> Iterator[Decimal]:
    """With a decimal point and with a decimal comma, as far as the grouping allows."""
    for point, mark in ((".", ","), (",", ".")):
        marks = f"[{mark} '’]"
        whole = rf"(\d*|[1-9]\d{{0,2}}({marks}\d{{2,3}})*{marks}\d{{3}})"
        if re.fullmatch(rf"{whole}([{point}]\d+)?(e[+-]?\d{{1,3}})?", written):
            yield Decimal(re.sub(marks, "", written).replace(point, "."))


def _parts(written: str) -> list[Decimal]:
    return [Decimal(part) for part in re.findall(r"\d+", written)]
