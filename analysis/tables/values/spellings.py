"""How dates are written: month names, and patterns for their outlines, in which digits are 9."""

import re

from analysis.choices import DAY_FIRST, MONTH_FIRST, YEAR_FIRST

_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari января stycznia ocak",
    "february februar février febrero febbraio fevereiro februari февраля lutego şubat",
    "march märz mrz mars marzo março maart mrt marts maret марта marca mart",
    "april avril abril aprile апреля kwietnia nisan",
    "may mai mayo maggio maio mei maj мая май maja mayıs",
    "june juni juin junio giugno junho июня czerwca haziran",
    "july juli juillet julio luglio julho июля lipca temmuz",
    "august août agosto augustus augusti agustus августа sierpnia ağustos",
    "september septembre septiembre settembre setembro сентября września eylül",
    "october oktober octobre octubre ottobre outubro октября października ekim",
    "november novembre noviembre novembro ноября listopada kasım",
    "december dezember décembre diciembre dicembre dezembro desember декабря grudnia aralık",
)
MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3], name[:4], name.replace("я", "ь"))
    if spelling != "jui"  # juin or juillet
} | {"январь": 1, "март": 3, "август": 8, "сентябрь": 9, "октябрь": 10, "ноябрь": 11}
ERAS = {"令和": 2018, "r": 2018, "平成": 1988, "h": 1988, "昭和": 1925, "s": 1925}
# Hours ahead of UTC. Names that several countries use, such as IST and CST, are not here.
ZONES = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "jst": 9, "kst": 9}
ZONES |= {"edt": -4, "est": -5, "cdt": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}

HALVES = {"a": 0, "오전": 0, "午前": 0, "上午": 0, "p": 12, "오후": 12, "午後": 12, "下午": 12}

_LETTER = r"[^\W\d_]"
_DAY, _YEAR = "(?P<day>99?)(?:st|nd|rd|th|er)?", "(?P<year>9999|99)"
_NAME, _GAP = f"(?P<month>{_LETTER}{{3,12}})", "(?: de | of |[-/., ]+)"
_YEAR_END = r"(?:\.| ?г\.?| ?r\.)?"
_MONTH_THEN_DAY = f"[-/.年년] ?(?P<month>99?|{_LETTER}{{3}})[-/.月월] ?(?P<day>99?)[日일.]?"
_WEEKDAY = rf"(?:{_LETTER}{{2,10}}\.?, |(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.? )?"
_CLOCK = (
    "(?P<before>오전|오후|午前|午後|上午|下午)? ?(?P<hour>99?)[:.時h](?P<minute>99?)"
    "(?:[:.分](?P<second>99)秒?(?:[.,:](?P<fraction>9{1,6})9*)?)?分?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?|uhr)? ?"
    f"(?P<zone>{'|'.join(ZONES)})? ?(?:(?P<sign>[-+])(?P<hours>99?):?(?P<minutes>99)?)?"
)


def _dated(day: str) -> re.Pattern[str]:
    time = rf"(?: ?\({_LETTER}{{1,3}}\))?(?:(?:t|:|,? +| at | - ){_CLOCK})?"
    return re.compile(f"{_WEEKDAY}{day}{time}", re.IGNORECASE)


UNAMBIGUOUS = [
    _dated(f"(?P<year>9999){_MONTH_THEN_DAY}"),
    _dated(f"{_DAY}{_GAP}?{_NAME}{_GAP}?{_YEAR}{_YEAR_END}"),
    _dated(f"{_NAME}[-/. ]*{_DAY}{_GAP}{_YEAR}"),
    _dated(f"(?P<year>9999) {_NAME} {_DAY}"),
    _dated(f"(?P<era>{'|'.join(ERAS)}) ?(?P<reign>99?|元){_MONTH_THEN_DAY}"),
    re.compile(f"{_WEEKDAY}{_NAME} +{_DAY} {_CLOCK} (?P<year>9999)", re.IGNORECASE),
]
BY_ORDER = {
    DAY_FIRST: _dated(f"(?P<day>99?)[-/.] ?(?P<month>99?)[-/.] ?{_YEAR}{_YEAR_END}"),
    MONTH_FIRST: _dated(f"(?P<month>99?)[-/.] ?(?P<day>99?)[-/.] ?{_YEAR}"),
    YEAR_FIRST: _dated(f"(?P<year>99){_MONTH_THEN_DAY}"),
}
WHOLE_MONTHS = [
    re.compile(f"(?P<year>9999)(?:[-/年년M] ?| (?!9))(?P<month>99?|{_LETTER}{{3,12}})[月월]?"),
    re.compile(rf"(?P<month>99?(?=[-/])|{_LETTER}{{3,12}})(?: de |[-/ ]|\. )(?P<year>9999)"),
    re.compile(f"(?P<month>{_LETTER}{{3}})(?:-| ')(?P<year>99)"),
    re.compile(r"(?P<month>99)\.(?P<year>9999)"),
]
VERSION = re.compile(r"(9\.99?|99\.9)\.99")
