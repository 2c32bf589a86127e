"""Find the periods that code spells out, and put others in their place."""

import ast
import re
from collections.abc import Collection, Iterator

from bot.replay.in_text import DAY_OR_MONTH_FIRST, Use, Visit, in_text, periods_in
from bot.replay.periods import Period

_PARTS = {"month": 12, "quarter": 4}
_YEARS = range(1990, 2100)
_MAKERS = ("Timestamp", "date", "datetime", "Period")
_DATE_PART = re.compile(
    r"(strftime\('[^']*%-?[mbByYjUVW][^']*'\)|isocalendar\(\)\W+week\W*|dayofyear)$"
)

Numbers = tuple[list[ast.Constant], list[str], bool]
"""Integers that make up a period, the part that each is, and whether it may be fiscal."""


def in_code(code: str, visit: Visit, names: Collection[str] = ()) -> str:
    tree = ast.parse(code)
    before, done, worded = ast.dump(tree), set(_calendars(tree)), set(_worded(tree))
    names = [*names, *_names(tree)]
    for node in ast.walk(tree):
        for constants, parts, is_fiscal in _numbers(node):
            if done.isdisjoint(constants):
                done.update(constants)
                _replace(constants, parts, Use(True, is_fiscal), visit)
        match node:
            case ast.Constant(str(text)) if node not in done:
                is_quartile = "quantile" in code and re.search(r"\bQ[13]\b", text)
                node.value = (
                    text if is_quartile else in_text(text, visit, names, selects=node not in worded)
                )
        for each in _integers(*_comparison(node)[1]):
            _replace_packed(each, visit)
    return code if ast.dump(tree) == before else ast.unparse(tree)


def unmovable(code: str, names: Collection[str] = ()) -> Iterator[str]:
    """Dates, and parts of dates, that are written in a way that `in_code` cannot follow."""
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Constant(str(text)) if not any(name in text for name in names):
                yield from (found[0] for found in DAY_OR_MONTH_FIRST.finditer(text))
        subject, others = _comparison(node)
        if subject and _DATE_PART.search(ast.unparse(subject)):
            written = (str(each.value) for each in _constants(*others))
            yield from (each for each in written if not periods_in(each))


def _comparison(node: ast.AST) -> tuple[ast.expr | None, list[ast.expr]]:
    """What is tested, and against what."""
    match node:
        case ast.Compare(subject, _, others):
            return subject, others
        case ast.Call(ast.Attribute(subject, "isin" | "between" | "eq"), others):
            return subject, others
    return None, []


def _replace(nodes: list[ast.Constant], parts: list[str], use: Use, visit: Visit) -> None:
    old = Period(**{part: int(str(n.value)) for part, n in zip(parts, nodes, strict=True)})
    if old.exists:
        new = visit(old, use)
        for part, node in zip(parts, nodes, strict=True):
            node.value = getattr(new, part)


def _replace_packed(node: ast.Constant, visit: Visit) -> None:
    """A month as 202603, or a day as 20260331."""
    if re.fullmatch(r"20[1-9]\d{3}(\d\d)?", digits := str(node.value)):
        node.value = int(in_text(digits, visit, selects=True))


def _numbers(node: ast.AST) -> Iterator[Numbers]:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), args, keywords) if name in _MAKERS:
            given = dict(zip(("year", "month", "day"), args, strict=False))
            given |= {k.arg: k.value for k in keywords if k.arg in Period._fields}
            if "year" in given and len(whole := _integers(*given.values())) == len(given):
                yield whole, list(given), False
        case ast.Call(ast.Attribute(subject, "isin" | "between" | "eq"), args):
            yield from _of_part(subject, args)
        case ast.Compare(subject, [ast.Eq() | ast.In()], others):
            yield from _of_part(subject, others)
        case ast.Compare(subject, _, others) if _part(subject) == "year":
            yield from _of_part(subject, others)
        case ast.Assign([ast.Name(name) as subject], value):
            if not re.search("start|first", name.lower()):  # of a fiscal year
                yield from _of_part(subject, [value])
        case ast.Subscript(_, chosen):
            # Elsewhere, "month >= 4" is how a fiscal year is worked out.
            for test in (each for each in ast.walk(chosen) if isinstance(each, ast.Compare)):
                yield from _of_part(test.left, test.comparators)
            yield from (([n], ["year"], False) for n in _integers(chosen) if n.value in _YEARS)


def _of_part(subject: ast.expr, values: list[ast.expr]) -> Iterator[Numbers]:
    part, words = _part(subject), ast.unparse(subject).lower()
    is_fiscal = bool(re.search("fy|fisc", words)) or (part == "quarter" and ".dt." not in words)
    allowed = range(1, _PARTS[part] + 1) if part in _PARTS else _YEARS if part else ()
    if not (is_fiscal and part == "month"):
        yield from (([n], [part], is_fiscal) for n in _integers(*values) if n.value in allowed)


def _part(subject: ast.expr) -> str:
    """Which part of a date it is, going by its last word."""
    last = "".join(re.findall(r"[^\W\d_]+", ast.unparse(subject).lower())[-1:])
    if last in _PARTS:
        return last
    return "year" if last in ("year", "yr", "fy") else ""


def _constants(*nodes: ast.expr) -> list[ast.Constant]:
    items = (item for node in nodes for item in getattr(node, "elts", [node]))
    return [each for each in items if isinstance(each, ast.Constant)]


def _integers(*nodes: ast.expr) -> list[ast.Constant]:
    return [each for each in _constants(*nodes) if type(each.value) is int]


def _worded(tree: ast.AST) -> Iterator[ast.AST]:
    """Strings that are only shown."""
    for node in ast.walk(tree):
        match node:
            case ast.JoinedStr(parts):
                yield from parts
            case ast.Constant(str(text)) if len(text.split()) > 2 and not re.search("[<>=]", text):
                yield node
            case ast.keyword("title" | "xlabel" | "ylabel" | "label" | "name", value):
                yield value
            case ast.Call(
                ast.Name("answer" | "print") | ast.Attribute(_, "title" | "set_title"), args
            ):
                yield from args[:1]


def _names(tree: ast.AST) -> Iterator[str]:
    """A customer may be called "May & Co"."""
    for node in ast.walk(tree):
        for each in _constants(*_comparison(node)[1]):
            text = str(each.value)
            if " " in text and not (Period.parse(text) or re.search(r"\d", text)):
                yield text


def _calendars(tree: ast.AST) -> Iterator[ast.Constant]:
    """A list of every month or quarter only puts them in order."""
    for node in ast.walk(tree):
        if isinstance(node, ast.List | ast.Tuple | ast.Dict):
            items = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.Constant)]
            bare = [p for each in items if (p := Period.parse(str(each.value))) and not p.year]
            months, quarters = ({getattr(each, part) for each in bare} - {0} for part in _PARTS)
            yield from items if len(months) == 12 or len(quarters) == 4 else []
