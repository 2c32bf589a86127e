"""Read code without running it, to tell what it typed into its output from what it computed."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

DATA = {"df", "tables", "set_aside", "files", "today", "read_csv", "now"}
PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[\d.]*[dfs]")
GAP = "{}"
# These hand on what they are given. The second kind take only their first argument to show.
WRAPPERS = {"DataFrame", "Series", "array", "dict", "format", "join", "list", "zip"}
CONVERTERS = {"abs", "float", "int", "round", "str"}
TITLES = {"annotate", "set_title", "suptitle", "title"}
DRAWINGS = {"bar", "barh", "pie", "plot", "scatter"}
LOOKS = {"alpha", "axis", "ddof", "figsize", "fontsize", "random_state", "rot", "rotation", "width"}


class Text(NamedTuple):
    """`{}` stands for each part that is computed."""

    words: str
    is_chosen: bool = False
    """The data decides whether it is shown."""


class Script:
    def __init__(self, code: str) -> None:
        self._tree = ast.parse(code)
        self._values: dict[str, list[tuple[ast.expr, list[ast.expr]]]] = defaultdict(list)
        self._calls: list[tuple[ast.Call, list[ast.expr]]] = []
        self._gather(self._tree, [])
        self._computed = set(DATA)
        while more := self._newly_computed():
            self._computed |= more
        self._shown: set[ast.AST] = set()
        self.said = list(self._outputs("answer")) or list(self._last_expression())
        self.printed = list(self._outputs("print"))
        self.drawn = list(self._drawn())
        self.parameters = list(dict.fromkeys(self._parameters(self._tree)))
        """What it computes with, such as a threshold, which a sentence may repeat."""

    def _gather(self, node: ast.AST, guards: list[ast.expr]) -> None:
        """Note each value that a name can take, with the tests on which that depends."""
        for target, value in _bindings(node):
            for name in _names(target):
                self._values[name].append((value, guards))
        if isinstance(node, ast.Call):
            self._calls.append((node, guards))
        test = getattr(node, "test", None) or getattr(node, "iter", None)
        if isinstance(node, ast.FunctionDef | ast.ExceptHandler | ast.match_case):
            test = ast.Name("df")  # when it runs is not known
        for child in ast.iter_child_nodes(node):
            self._gather(child, [*guards, test] if test and child is not test else guards)

    def _newly_computed(self) -> set[str]:
        return {
            name
            for name, values in self._values.items()
            if name not in self._computed
            and any(self._is_computed(value, *guards) for value, guards in values)
        }

    def _is_computed(self, *nodes: ast.AST) -> bool:
        parts = (part for node in nodes for part in ast.walk(node))
        return any(_name_of(part) in self._computed for part in parts)

    def _outputs(self, function: str) -> Iterator[Text]:
        for call, guards in self._calls:
            if _name_of(call.func) == function:
                self._shown.add(call)
                for argument in [*call.args, *(keyword.value for keyword in call.keywords)]:
                    yield from self._texts(argument, self._is_computed(*guards), set())

    def _last_expression(self) -> Iterator[Text]:
        last = self._tree.body[-1] if self._tree.body else None
        if isinstance(last, ast.Expr):
            yield from self._texts(last.value, False, set())
        if not any(_name_of(call.func) == "print" for call, _ in self._calls):
            yield from self._texts(ast.Name("result"), False, set())

    def _drawn(self) -> Iterator[Text]:
        for call, guards in self._calls:
            shown = [keyword.value for keyword in call.keywords if keyword.arg == "title"]
            shown += call.args[:1] if _name_of(call.func) in TITLES else []
            if _name_of(call.func) in DRAWINGS and not self._is_computed(*call.args):
                shown += call.args
            for node in shown:
                yield from self._texts(node, self._is_computed(*guards), set())

    def _texts(self, node: ast.expr, is_chosen: bool, within: set[str]) -> Iterator[Text]:
        match node:
            case ast.Constant(typed) if typed is not None and not isinstance(typed, bool):
                self._shown.add(node)
                yield Text(PLACEHOLDER.sub(GAP, str(typed)), is_chosen)
            case ast.Name(name) if name not in within:
                for value, guards in self._values.get(name, []):
                    # A count that starts from 0 is computed; one of two words is only chosen.
                    if not (name in self._computed and _is_number(value)):
                        chosen = is_chosen or self._is_computed(*guards)
                        yield from self._texts(value, chosen, within | {name})
            case ast.IfExp(test, one, other):
                for part in (part for part in (one, other) if not _is_number(part)):
                    yield from self._texts(part, is_chosen or self._is_computed(test), within)
            case ast.JoinedStr(parts):
                self._shown.update(part for part in parts if isinstance(part, ast.Constant))
                yield Text("".join(map(self._as_words, parts)), is_chosen)
                for part in (part for part in parts if isinstance(part, ast.FormattedValue)):
                    yield from self._texts(part.value, is_chosen, within)
            case _:
                for inner in self._handed_on(node):
                    yield from self._texts(inner, is_chosen, within)

    def _as_words(self, part: ast.expr) -> str:
        """A name that only ever holds one typed word reads as that word."""
        if isinstance(part, ast.FormattedValue) and isinstance(part.value, ast.Name):
            values = self._values.get(part.value.id, [])
            if len(values) == 1 and part.value.id not in self._computed:
                part = values[0][0]
        return part.value if isinstance(part, ast.Constant) and isinstance(part.value, str) else GAP

    def _handed_on(self, node: ast.expr) -> list[ast.expr]:
        match node:
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts) | ast.Dict(values=parts):
                return parts
            case ast.Call(function, args, keywords) if _name_of(function) in WRAPPERS:
                template = [function.value] if isinstance(function, ast.Attribute) else []
                return [*template, *args, *(keyword.value for keyword in keywords)]
            case ast.Call(function, [first, *_]) if _name_of(function) in CONVERTERS:
                return [first] if isinstance(function, ast.Name) else []
            case ast.BinOp(left, op, right):
                if not self._is_computed(node):
                    return [part for part in (left, right) if not _is_scale(part)]
                is_text = isinstance(op, ast.Add | ast.Mod)
                return [part for part in (left, right) if is_text and not _is_number(part)]
            case ast.UnaryOp(operand=part) | ast.Subscript(value=part):
                return [] if self._is_computed(node) else [part]
        return []

    def _parameters(self, node: ast.AST, is_used: bool = False) -> Iterator[str]:
        """Constants that meet the data, other than those that only set how it looks."""
        if isinstance(node, ast.Constant) and is_used and node not in self._shown:
            yield str(node.value)
        elif isinstance(node, ast.Name) and is_used and node.id not in self._computed:
            values = (
                part for value, _ in self._values.get(node.id, []) for part in ast.walk(value)
            )
            yield from (str(part.value) for part in values if isinstance(part, ast.Constant))
        elif isinstance(node, ast.Attribute):
            yield node.attr  # totals.North
        for child in _working_parts(node):
            yield from self._parameters(child, is_used or self._meets_data(node, child))

    def _meets_data(self, node: ast.AST, child: ast.AST) -> bool:
        if isinstance(node, ast.Call):
            return not _is_only_shown(node) and self._is_computed(node)
        if isinstance(node, ast.For | ast.comprehension):
            return child is node.iter
        return isinstance(node, ast.Compare | ast.BinOp | ast.Subscript) and self._is_computed(node)


def _bindings(node: ast.AST) -> Iterator[tuple[ast.AST, ast.expr]]:
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            yield from zip(targets, values, strict=True)
        case ast.Assign(targets, value):
            yield from ((target, value) for target in targets)
        case ast.AugAssign(target, value=value) | ast.NamedExpr(target, value):
            yield target, value
        case ast.AnnAssign(target, value=ast.expr() as value):
            yield target, value
        case ast.For(target, value) | ast.comprehension(target, value):
            yield target, value
        case ast.arg() | ast.FunctionDef():
            yield ast.Name(getattr(node, "arg", None) or node.name), ast.Name("df")  # type: ignore[union-attr]
        case ast.Call(ast.Attribute(ast.Name() as owner, method), args):
            if method in ("append", "extend", "add", "update", "insert", "fit"):
                yield from ((owner, argument) for argument in args)


def _names(target: ast.AST) -> list[str]:
    while isinstance(target, ast.Subscript | ast.Attribute):
        target = target.value
    return [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]


def _working_parts(node: ast.AST) -> list[ast.AST]:
    match node:
        case ast.keyword(name) if name in LOOKS:
            return []
        case ast.FormattedValue(value):
            return [value]
        case ast.Call(function, args) if _name_of(function) == "round":
            return [function, *(argument for argument in args if not _is_number(argument))]
    return list(ast.iter_child_nodes(node))


def _name_of(node: ast.AST) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _is_only_shown(call: ast.Call) -> bool:
    return _name_of(call.func) in {"answer", "print"} | WRAPPERS | CONVERTERS | TITLES


def _is_number(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and not isinstance(node.value, str)


def _is_scale(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value in (1, 2, 100, 1000, 1e6)
