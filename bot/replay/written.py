"""Find the periods that code or a sentence spells out, and put others in their place."""

import ast
import re
from collections.abc import Callable, Collection, Iterator

from bot.replay.periods import MONTHS, Period

Visit = Callable[[Period, bool], Period]
"""Is given each period, and whether it is surely the calendar's and not a fiscal one."""

_MONTH = "|".join([*MONTHS, *(name[:3] for name in MONTHS)])
_IN_TEXT = (
    r"(?<![\d.,])(?P<date>(?:19|20)\d\d(?:(?P<mark>[-/])\d\d?(?:(?P=mark)\d\d?)?|-?Q[1-4])?)(?!\d)"
    rf"|(?<![A-Za-z])(?P<name>{_MONTH}|Q[1-4])(?![A-Za-z\d])"
    r"|(?<!\d)(?P<number>1[0-2]|[1-9])(?=[月월])"
    r"|(?<=month == )(?P<queried>1[0-2]|[1-9])(?!\d)"
)
# These say how a year is laid out, and not which one is meant.
_CALENDAR = "|".join(
    [
        rf"(?i:start|begin)\w* (?:in |on )?(?:1 )?(?:{_MONTH})",
        *(rf"{MONTHS[n][:3]}\w*(?: to | ?[-–] ?){MONTHS[n - 1][:3]}\w*" for n in range(12)),
        r"\d+(?:月始|월 ?시작|월에 시작)",
    ]
)
_PARTS = {"month": 12, "quarter": 4}
_YEARS = range(1990, 2100)
_MAKERS = ("Timestamp", "date", "datetime", "Period")


def in_text(text: str, visit: Visit, names: Collection[str] = ()) -> str:
    """`names` are those of files, which are left as they are."""

    def respelt(found: re.Match[str]) -> str:
        number, written = found["number"] or found["queried"], found["date"] or found["name"] or ""
        if not (old := Period(month=int(number)) if number else Period.parse(written)):
            return found[0]
        if (new := visit(old, bool(old.month))) == old:
            return found[0]
        if number or written.isalpha():
            return str(new.month) if number else str(new)[: 9 if written in MONTHS else 3]
        return (
            str(new)
            .replace("-", found["mark"] or "-")
            .replace("Q", "-Q" if "-Q" in written else "Q")
        )

    skipped = map(re.escape, sorted(names, key=len, reverse=True))
    return re.sub("|".join([*skipped, _CALENDAR, _IN_TEXT]), respelt, text)


def in_code(code: str, visit: Visit, names: Collection[str] = ()) -> str:
    tree = ast.parse(code)
    before, done = ast.dump(tree), set(_calendars(tree))
    for node in ast.walk(tree):
        for constants, parts, is_sure in _numbers(node):
            if done.isdisjoint(constants):
                done.update(constants)
                _replace(constants, parts, is_sure, visit)
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in done:
            is_quartile = "quantile" in code and re.search(r"\bQ[13]\b", node.value)
            node.value = node.value if is_quartile else in_text(node.value, visit, names)
    return code if ast.dump(tree) == before else ast.unparse(tree)


def _replace(nodes: list[ast.Constant], parts: list[str], is_sure: bool, visit: Visit) -> None:
    old = Period(**{part: int(str(n.value)) for part, n in zip(parts, nodes, strict=True)})
    if old.month <= 12 and Period.parse(str(old)) == old:
        new = visit(old, is_sure or bool(old.month))
        for part, node in zip(parts, nodes, strict=True):
            node.value = getattr(new, part)


def _numbers(node: ast.AST) -> Iterator[tuple[list[ast.Constant], list[str], bool]]:
    """Integers that stand for a period, with the part that each is."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), args, keywords) if name in _MAKERS:
            given = dict(zip(("year", "month", "day"), args, strict=False))
            given |= {k.arg: k.value for k in keywords if k.arg in Period._fields}
            if "year" in given and len(whole := _integers(*given.values())) == len(given):
                yield whole, list(given), True
        case ast.Call(ast.Attribute(subject, "isin" | "between" | "eq"), args):
            yield from _of_part(subject, args)
        case ast.Compare(subject, [ast.Eq() | ast.In()], others):
            yield from _of_part(subject, others)
        case ast.Compare(subject, _, others) if _part(subject) == "year":
            yield from _of_part(subject, others)
        case ast.Assign([ast.Name(name) as subject], value) if not re.search(
            "start|first|fy|fisc", name.lower()
        ):
            yield from _of_part(subject, [value])
        case ast.Subscript(_, chosen):
            # Elsewhere, "month >= 4" is how a fiscal year is worked out.
            for test in (each for each in ast.walk(chosen) if isinstance(each, ast.Compare)):
                yield from _of_part(test.left, test.comparators)
            yield from (([n], ["year"], False) for n in _integers(chosen) if n.value in _YEARS)


def _of_part(
    subject: ast.expr, values: list[ast.expr]
) -> Iterator[tuple[list[ast.Constant], list[str], bool]]:
    part, is_calendar = _part(subject), ast.unparse(subject).endswith((".dt.year", ".dt.quarter"))
    allowed = range(1, _PARTS[part] + 1) if part in _PARTS else _YEARS if part else ()
    yield from (([n], [part], is_calendar) for n in _integers(*values) if n.value in allowed)


def _part(subject: ast.expr) -> str:
    last = re.findall(r"[^\W\d_]+", ast.unparse(subject).lower())[-1:]
    return {"fy": "year", "yr": "year"}.get("".join(last)) or "".join({"year", *_PARTS} & set(last))


def _integers(*nodes: ast.expr) -> list[ast.Constant]:
    items = (item for node in nodes for item in getattr(node, "elts", [node]))
    return [each for each in items if isinstance(each, ast.Constant) and type(each.value) is int]


def _calendars(tree: ast.AST) -> Iterator[ast.Constant]:
    """A list of every month or quarter only puts them in order."""
    for node in ast.walk(tree):
        if isinstance(node, ast.List | ast.Tuple | ast.Dict):
            items = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.Constant)]
            periods = set(filter(None, (Period.parse(str(each.value)) for each in items)))
            months, quarters = (
                {getattr(p, part) for p in periods if not p.year} - {0} for part in _PARTS
            )
            yield from items if len(months) == 12 or len(quarters) == 4 else []
