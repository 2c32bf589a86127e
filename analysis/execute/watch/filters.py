"""Recognise the tests by which code picks rows."""

import ast
import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from analysis.execute.watch.trail import Call, Field, Seen, Test, listed, seen
from analysis.workings import TestKind

OTHER = Test("other")
MOST_VALUES = 200
COMPARISONS: dict[str, TestKind] = {
    "eq": "is", "ne": "is_not", "gt": "above", "ge": "at_least", "lt": "below", "le": "at_most",
    "isin": "is", "contains": "contains", "startswith": "starts", "endswith": "ends",
    "isna": "blank", "isnull": "blank", "notna": "filled", "notnull": "filled",
}  # fmt: skip
MIRRORED = {"gt": "lt", "ge": "le", "lt": "gt", "le": "ge", "eq": "eq", "ne": "ne"}
OPPOSITES: dict[TestKind, TestKind] = {
    "is": "is_not", "is_not": "is", "blank": "filled", "filled": "blank", "other": "other",
    "true": "false", "false": "true", "listed": "unlisted", "unlisted": "listed",
    "matched": "unmatched", "unmatched": "matched",
    "repeated": "unrepeated", "repeated_row": "unrepeated",
}  # fmt: skip
IN_QUERY = {
    ast.Eq: "eq", ast.NotEq: "ne", ast.In: "eq", ast.NotIn: "ne",
    ast.Gt: "gt", ast.GtE: "ge", ast.Lt: "lt", ast.LtE: "le",
}  # fmt: skip
INDICATED = {"left_only", "right_only", "both"}
QUERY_TOKEN = re.compile(r"""('[^']*'|"[^"]*")|`([^`]*)`|@(\w+)|([&|])""")


def of_call(call: Call) -> Test | None:
    """What a method that gives true or false for each row has asked."""
    if call.name == "between":
        lower, upper = call.given(0, "left"), call.given(1, "right")
        inclusive = call.given(2, "inclusive", "both")
        start = compared(call.subject, "ge" if inclusive in ("both", "left") else "gt", lower)
        end = compared(call.subject, "le" if inclusive in ("both", "right") else "lt", upper)
        return joined("all", start, end)
    if call.name == "duplicated":
        if not (fields := _compared_for_repeats(call)):
            return Test("repeated_row") if call.result.ndim < call.subject.data.ndim else OTHER
        return Test("repeated", Field(", ".join(each.column for each in fields)), fields)
    if call.name not in COMPARISONS:
        return None
    return compared(call.subject, call.name, *call.args[:1] or list(call.options.values())[:1])


def compared(subject: Seen, name: str, *others: Any) -> Test:
    values = [value for other in others for value in _values(other, name)]
    if None in values or len(values) > MOST_VALUES or (others and not values):
        return OTHER
    if subject.trail.test and values in ([True], [False]) and name == "eq":
        return subject.trail.test if values[0] else negated(subject.trail.test)
    test = Test(COMPARISONS[name], subject.field, tuple(values))
    return _of_indicator(test) or test


def among(subject: Seen, other: Seen) -> Test:
    """`isin` with a column of another table."""
    here, there = subject.trail.rows, other.trail.rows
    if not (here and there and other.field) or there.tests or here.tables == there.tables:
        return OTHER
    return Test("listed", subject.field, (", ".join(there.tables),))


def only_in(table: str) -> Test:
    return Test("only_in", values=(table,)) if table else Test("unmatched")


def of_mask(mask: object) -> Test:
    if not (known := seen(mask)):
        return OTHER
    return known.trail.test or (Test("true", known.field) if known.field else OTHER)


def of_key(subject: Seen, key: object, count: int) -> Test:
    """Why a look-up gave `count` rows."""
    index = subject.data.index
    if isinstance(index, pd.DatetimeIndex) and (ends := _days_named(key)):
        dates = subject.field_of(index.name)
        return joined("all", Test("at_least", dates, ends[:1]), Test("below", dates, ends[1:]))
    if isinstance(key, slice) and not key.start and not key.step and key.stop == count:
        return Test("first", values=(count,))
    return of_mask(key) if is_mask(key) else OTHER


def is_mask(key: object) -> bool:
    is_array = isinstance(key, pd.Series | np.ndarray | pd.api.extensions.ExtensionArray)
    return is_array and pd.api.types.is_bool_dtype(key.dtype)  # type: ignore[attr-defined]


def joined(kind: TestKind, *tests: Test) -> Test:
    parts = (part for test in tests for part in (test.parts if test.kind == kind else [test]))
    return Test(kind, parts=tuple(dict.fromkeys(parts)))


def negated(test: Test) -> Test:
    if test.kind in OPPOSITES:
        return Test(OPPOSITES[test.kind], test.field, test.values)
    return test.parts[0] if test.kind == "not" else Test("not", parts=(test,))


def of_narrowing(call: Call) -> Test:
    """Why a method left rows out."""
    subject, count = call.subject, (len(call.result),)
    if subject.trail.by:
        return OTHER
    match call.name:
        case "dropna":
            fields = [*map(subject.field_of, listed(call.options.get("subset"))), subject.field]
            tests = [Test("filled", each) for each in fields if each]
            if call.options.keys() & {"how", "thresh"}:
                return OTHER
            return joined("all", *tests) if tests else Test("complete")
        case "drop_duplicates":
            return Test("unrepeated", values=_compared_for_repeats(call))
        case "nlargest" | "nsmallest":
            labels = listed(call.given(1, "columns"))
            field = subject.field or subject.field_of(labels[0] if labels else "")
            return Test("largest" if call.name == "nlargest" else "smallest", field, count)
        case "head" if order := subject.trail.order:
            return Test(order.kind, order.field, count)
        case "head" | "tail":
            return Test("first" if call.name == "head" else "last", values=count)
    return OTHER


def of_masks(operator: str, masks: list[Any]) -> Test:
    tests = list(map(of_mask, masks))
    if operator == "invert":
        return negated(tests[0])
    kinds: dict[str, TestKind] = {"and": "all", "mul": "all", "or": "any", "add": "any"}
    kind = kinds.get(operator.removeprefix("i").rstrip("_"))
    return joined(kind, *tests) if kind else OTHER


def of_query(frame: Seen, text: str, variables: Mapping[str, Any]) -> Test:
    names: dict[str, Any] = {}

    def as_python(token: re.Match[str]) -> str:
        if token[1] or token[4]:
            return token[1] or {"&": " and ", "|": " or "}[token[4]]
        name = f"_{len(names)}_"
        names[name] = variables.get(token[3]) if token[3] else frame.column(token[2])
        return name

    def operand(node: ast.expr) -> Any:
        if isinstance(node, ast.Name):
            return frame.column(node.id) if frame.has(node.id) else names.get(node.id)
        is_plain = not any(isinstance(each, ast.Name | ast.BinOp) for each in ast.walk(node))
        return ast.literal_eval(node) if is_plain else None

    return _of_node(ast.parse(QUERY_TOKEN.sub(as_python, text).strip(), mode="eval").body, operand)


def either_way(name: str, left: Any, right: Any) -> Test:
    """`left` and `right` are Seen where they are columns."""
    if not isinstance(left, Seen):
        name, left, right = MIRRORED[name], right, left
    return compared(left, name, right) if isinstance(left, Seen) else OTHER


def leaves(test: Test) -> Iterator[Test]:
    yield from (leaf for part in test.parts for leaf in leaves(part)) if test.parts else [test]


def _compared_for_repeats(call: Call) -> tuple[Field, ...]:
    subject = call.subject
    if isinstance(subject.data, pd.Series):
        return (subject.field,) if subject.field else ()
    return tuple(map(subject.field_of, listed(call.given(0, "subset"))))


def _of_indicator(test: Test) -> Test | None:
    """A join's `_merge` column and its values would mean nothing to a reader."""
    sides, named = test.field.sides if test.field else None, set(test.values)
    if not sides or test.kind not in ("is", "is_not") or not named <= INDICATED:
        return None
    match sorted(INDICATED & named if test.kind == "is" else INDICATED - named):
        case ["both"]:
            return Test("matched")
        case ["left_only", "right_only"]:
            return Test("unmatched")
        case [side]:
            return only_in(sides[side == "right_only"])
    return OTHER


def _days_named(key: object) -> tuple[pd.Timestamp, ...]:
    """As labels, "2026-03" and "2026-03-31" take in the whole of their month or day."""
    first, last = (key.start, key.stop) if isinstance(key, slice) else (key, key)
    if not (isinstance(first, str) and isinstance(last, str) and first[:4].isdigit()):
        return ()
    return pd.Period(first).start_time, (pd.Period(last) + 1).start_time


def _of_node(node: ast.expr, operand: Any) -> Test:
    match node:
        case ast.BoolOp(op, parts):
            kind: TestKind = "all" if isinstance(op, ast.And) else "any"
            return joined(kind, *(_of_node(part, operand) for part in parts))
        case ast.UnaryOp(ast.Not() | ast.Invert(), part):
            return negated(_of_node(part, operand))
        case ast.Compare(left, ops, rest) if all(type(op) in IN_QUERY for op in ops):
            sides = list(map(operand, [left, *rest]))
            names = [IN_QUERY[type(op)] for op in ops]
            return joined("all", *map(either_way, names, sides, sides[1:]))
    return OTHER


def _values(other: Any, name: str) -> list[Any]:
    """None stands for one that cannot be put into words, such as NaN."""
    if known := other if isinstance(other, Seen) else seen(other):
        return [known.field if name != "isin" else None]
    is_several = isinstance(other, list | tuple | set | range | pd.Index | np.ndarray)
    plain = str | int | float | date | pd.Period | pd.Timedelta | np.generic | Field
    several = other if is_several and len(other) <= MOST_VALUES else [other]
    return [each if isinstance(each, plain) and not pd.isna(each) else None for each in several]
