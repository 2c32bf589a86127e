"""Work out, without running code, which of its names and expressions depend on the data."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from analysis.scripts import reads_df

DATA = {"tables", "set_aside", "files", "today", "read_csv", "now"}
UNKNOWN = ast.Name("tables")


class Binding(NamedTuple):
    value: ast.expr
    guards: list[ast.expr]
    """The tests that decide whether it comes about."""


class Flow:
    def __init__(self, code: str) -> None:
        self.tree = ast.parse(code)
        self.values: dict[str, list[Binding]] = defaultdict(list)
        self.calls: list[tuple[ast.Call, list[ast.expr]]] = []
        self._gather(self.tree, [])
        self.computed = DATA | ({"df"} if reads_df(self.tree) else set())
        while more := self._newly_computed():
            self.computed |= more

    def is_computed(self, *nodes: ast.AST) -> bool:
        return any(name_of(part) in self.computed for node in nodes for part in ast.walk(node))

    def is_chosen(self, guards: list[ast.expr]) -> bool:
        """A test that there are enough rows chooses nothing about them."""
        return self.is_computed(*(guard for guard in guards if not _asks_for_enough(guard)))

    def resolved(self, node: ast.expr) -> list[ast.expr]:
        """What a name may stand for; or else the expression itself."""
        return [each.value for each in self.values.get(getattr(node, "id", ""), [])] or [node]

    def _gather(self, node: ast.AST, guards: list[ast.expr]) -> None:
        for target, value in _bindings(node):
            for name in _names(target):
                self.values[name].append(Binding(value, guards))
        if isinstance(node, ast.Call):
            self.calls.append((node, guards))
        test = getattr(node, "test", None) or getattr(node, "iter", None)
        if isinstance(node, ast.FunctionDef | ast.ExceptHandler | ast.match_case):
            test = UNKNOWN
        for child in ast.iter_child_nodes(node):
            self._gather(child, [*guards, test] if test and child is not test else guards)

    def _newly_computed(self) -> set[str]:
        return {
            name
            for name, values in self.values.items()
            if name not in self.computed
            and any(self.is_computed(value, *guards) for value, guards in values)
        }


def name_of(node: ast.AST) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")


def is_number(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and not isinstance(node.value, str)


def _asks_for_enough(guard: ast.expr) -> bool:
    match guard:
        case ast.Compare(ast.Call(ast.Name("len")), [ast.Gt()], [ast.Constant(1)]):
            return True
        case ast.Compare(ast.Call(ast.Name("len")), [ast.GtE() | ast.Lt()], [ast.Constant(2)]):
            return True
    return False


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
        case ast.arg(name) | ast.FunctionDef(name):
            yield ast.Name(name), UNKNOWN
        case ast.Call(ast.Attribute(ast.Name() as owner, method), args):
            if method in ("append", "extend", "add", "update", "insert", "fit"):
                yield from ((owner, argument) for argument in args)


def _names(target: ast.AST) -> list[str]:
    while isinstance(target, ast.Subscript | ast.Attribute):
        target = target.value
    return [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]
