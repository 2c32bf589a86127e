"""Tell what code types into its output from what it computes."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from analysis.checks.flow import Flow, is_number, name_of

PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[\d.]*[dfs]")
GAP = "{}"
# The first kind hand on all that they are given, the second its first part, the third their owner.
WRAPPERS = {"DataFrame", "Series", "array", "dedent", "dict", "format", "join", "list", "zip"}
CONVERTERS = {"abs", "float", "int", "round", "str"}
TEXT_METHODS = {"capitalize", "lstrip", "replace", "rstrip", "strip", "translate"}
LABELS = {"annotate", "set_title", "suptitle", "text", "title", "xlabel", "ylabel"}
LABELS |= {"set_xlabel", "set_ylabel"}
DRAWINGS = {"bar", "barh", "pie", "plot", "scatter"}
LOOKS = {"alpha", "axis", "ddof", "figsize", "fontsize", "random_state", "rot", "rotation", "width"}


class Text(NamedTuple):
    """`{}` stands for each part that is computed."""

    words: str
    is_chosen: bool = False
    """The data decides whether it is shown."""


class Script:
    def __init__(self, code: str) -> None:
        self._flow = Flow(code)
        self._shown: set[ast.AST] = set()
        self.typed_value = False
        """The value that it gives to `answer` is the same whatever the data."""
        self.parts = self._answer() or self._last_expression()
        """Of the sentence, the value and the table."""
        self.parts["charts"] = list(self._drawn())
        self.printed = [
            text
            for call, guards in self._flow.calls
            for each in (call.args if name_of(call.func) == "print" else [])
            for text in self._texts(each, self._flow.is_chosen(guards), set())
        ]
        self.parameters = list(dict.fromkeys(self._parameters(self._flow.tree)))
        """What it computes with, such as a threshold, which a sentence may repeat."""

    def factors(self) -> Iterator[float]:
        """Typed numbers that it adds to the data or scales it by, such as an exchange rate."""
        for node in ast.walk(self._flow.tree):
            given = [each for each in self._mixed_in(node) if not self._flow.is_computed(each)]
            for value in (value for each in given for value in self._flow.resolved(each)):
                parts = getattr(value, "values", None) or getattr(value, "elts", [value])
                numbers = (getattr(part, "value", None) for part in parts)
                yield from (n for n in numbers if isinstance(n, int | float) and abs(n) < 1e30)

    def _mixed_in(self, node: ast.AST) -> list[ast.expr]:
        match node:
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div(), right):
                return [left, right] if self._flow.is_computed(node) else []
            case ast.Call(ast.Attribute(attr="map" | "assign"), args, keywords):
                return [*args, *(keyword.value for keyword in keywords)]
            case ast.Call(ast.Name("keep"), [_, table]):
                return [ast.List([part for part in ast.walk(table) if isinstance(part, ast.expr)])]
            case ast.Assign([ast.Subscript(ast.Name() as frame)], value):
                return [value] if self._flow.is_computed(frame) else []
        return []

    def _answer(self) -> dict[str, list[Text]]:
        parts: dict[str, list[Text]] = {}
        for call, guards in self._flow.calls:
            if name_of(call.func) == "answer":
                given = [*zip(["text", "value", "table"], call.args, strict=False)]
                for part, node in given + [(each.arg or "", each.value) for each in call.keywords]:
                    texts = self._texts(node, self._flow.is_chosen(guards), set())
                    parts.setdefault(part, []).extend(texts)
                    if part == "value" and not self._flow.is_computed(node, *guards):
                        self.typed_value = True
        return parts

    def _last_expression(self) -> dict[str, list[Text]]:
        nodes = [last.value for last in self._flow.tree.body[-1:] if isinstance(last, ast.Expr)]
        nodes = [each for each in nodes if name_of(getattr(each, "func", each)) not in LABELS]
        if not any(name_of(call.func) == "print" for call, _ in self._flow.calls):
            nodes.append(ast.Name("result"))
        texts = [text for node in nodes for text in self._texts(node, False, set())]
        return {"value": texts, "table": texts}

    def _drawn(self) -> Iterator[Text]:
        for call, guards in self._flow.calls:
            name = name_of(call.func)
            shown = [keyword.value for keyword in call.keywords if keyword.arg in LABELS]
            if name in LABELS:
                shown += call.args[2:3] if name == "text" else call.args[:1]
            if name in DRAWINGS and not self._flow.is_computed(call.func, *call.args):
                shown += [getattr(call.func, "value", call.func), *call.args]
            for node in shown:
                yield from self._texts(node, self._flow.is_chosen(guards), set())

    def _texts(self, node: ast.expr, is_chosen: bool, seen: set[str]) -> Iterator[Text]:
        match node:
            case ast.Constant(typed) if typed is not None and not isinstance(typed, bool):
                self._shown.add(node)
                yield Text(PLACEHOLDER.sub(GAP, str(typed)), is_chosen)
            case ast.Name(name) if name not in seen:
                seen.add(name)
                values = self._flow.values.get(name, [])
                chosen = is_chosen or any(self._flow.is_chosen(guards) for _, guards in values)
                for value, _ in values:
                    # A count that starts from 0 is computed; one of two words is only chosen.
                    if not (name in self._flow.computed and is_number(value)):
                        yield from self._texts(value, chosen, seen)
            case ast.IfExp(test, one, other):
                for part in (part for part in (one, other) if not is_number(part)):
                    yield from self._texts(part, is_chosen or self._flow.is_chosen([test]), seen)
            case ast.JoinedStr(parts):
                self._shown.update(part for part in parts if isinstance(part, ast.Constant))
                yield Text("".join(map(self._as_words, parts)), is_chosen)
                for part in (part for part in parts if isinstance(part, ast.FormattedValue)):
                    yield from self._texts(part.value, is_chosen, seen)
            case _:
                for inner in self._handed_on(node):
                    yield from self._texts(inner, is_chosen, seen)

    def _as_words(self, part: ast.expr) -> str:
        """A name that only ever holds one typed word reads as that word."""
        if isinstance(part, ast.FormattedValue) and not self._flow.is_computed(part):
            part, *others = self._flow.resolved(part.value)
            return GAP if others else self._as_words(part)
        return part.value if isinstance(part, ast.Constant) and isinstance(part.value, str) else GAP

    def _handed_on(self, node: ast.expr) -> list[ast.expr]:
        is_computed = self._flow.is_computed(node)
        match node:
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts) | ast.Dict(values=parts):
                return parts
            case ast.Call(function, args, keywords) if name_of(function) in WRAPPERS:
                return [function, *args, *(keyword.value for keyword in keywords)]
            case ast.Call(ast.Name(name), [first, *_]) if name in CONVERTERS:
                return [first]
            case ast.Call(ast.Attribute(owner, name)) if name in TEXT_METHODS or not is_computed:
                return [owner]
            case ast.Call(ast.Name("sum" | "max" | "min"), args) if not is_computed:
                return args
            case ast.BinOp(left, op, right):
                if not is_computed:
                    return [part for part in (left, right) if not _is_scale(part)]
                is_text = isinstance(op, ast.Add | ast.Mod)
                return [part for part in (left, right) if is_text and not is_number(part)]
            case ast.UnaryOp(operand=part) | ast.Subscript(value=part) | ast.Attribute(part):
                return [part] if not is_computed or name_of(node) in WRAPPERS else []
        return []

    def _parameters(self, node: ast.AST, is_used: bool = False) -> Iterator[str]:
        """Constants that meet the data, other than those that only set how it looks."""
        if is_used and isinstance(node, ast.Name) and not self._flow.is_computed(node):
            parts = (part for value in self._flow.resolved(node) for part in ast.walk(value))
            yield from map(_as_parameter, parts)
        elif (is_used and node not in self._shown) or isinstance(node, ast.Attribute):
            yield _as_parameter(node)
        for child in _working_parts(node):
            yield from self._parameters(child, is_used or self._meets_data(node, child))

    def _meets_data(self, node: ast.AST, child: ast.AST) -> bool:
        if isinstance(node, ast.For | ast.comprehension):
            return child is node.iter
        if isinstance(node, ast.Call):
            showing = {"answer", "print"} | WRAPPERS | CONVERTERS | LABELS | TEXT_METHODS
            return name_of(node.func) not in showing and self._flow.is_computed(node)
        is_working = isinstance(node, ast.Compare | ast.BinOp | ast.Subscript)
        return is_working and self._flow.is_computed(node)


def _as_parameter(node: ast.AST) -> str:
    match node:
        case ast.List(parts):  # "these 4 products"
            return str(len(parts))
        case ast.Constant(word) | ast.Attribute(attr=word):  # totals.North
            return str(word)
    return ""


def _working_parts(node: ast.AST) -> list[ast.AST]:
    match node:
        case ast.keyword(name) if name in LOOKS:
            return []
        case ast.FormattedValue(value):
            return [value]
        case ast.Call(function, args) if name_of(function) == "round":
            return [function, *(argument for argument in args if not is_number(argument))]
    return list(ast.iter_child_nodes(node))


def _is_scale(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value in (1, 2, 100, 1000, 1e6)
