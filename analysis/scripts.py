"""Read the model's code without running it: find it in a reply, and see what it typed."""

import ast
import re
import textwrap
from collections import Counter
from collections.abc import Iterator

CODE_BLOCK = re.compile(
    r"``` ?(?P<language>\w*)[ \t]*\r?\n(?P<code>.*?)(?:```[ \t\r]*$|\Z)", re.DOTALL | re.MULTILINE
)
PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[\d.]*[dfs]")
OUR_NAMES = re.compile(r"\b(df|plt|pd)\b|\b(answer|print)\(|\btables\[")


def code_in(reply: str) -> str:
    """The reply's Python. A small model splits it up, or leaves the fence or language out."""
    blocks = [(m["language"].lower(), m["code"]) for m in CODE_BLOCK.finditer(reply)]
    python = [code for language, code in blocks if language in ("python", "python3", "py")]
    unnamed = [code for language, code in blocks if not language and OUR_NAMES.search(code)]
    bare = [reply] if OUR_NAMES.search(reply) and _parses(reply) else []
    return "\n".join(textwrap.dedent(code).strip() for code in python or unnamed[:1] or bare)


def literals(code: str) -> tuple[list[str], list[str]]:
    """Those that the code gives to `answer` whatever the data, and those that it computes with."""
    tree = ast.parse(code)
    nodes, variables = list(ast.walk(tree)), _set_once(tree)
    typed = [
        constant
        for node in nodes
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "answer"
        for argument in [*node.args, *(keyword.value for keyword in node.keywords)]
        for constant in _typed(argument, variables)
    ]
    others = [str(n.value) for n in nodes if isinstance(n, ast.Constant) and n not in typed]
    others += [node.attr for node in nodes if isinstance(node, ast.Attribute)]  # totals.North
    return [PLACEHOLDER.sub(" ", str(constant.value)) for constant in typed], others


def _parses(text: str) -> bool:
    try:
        return bool(ast.parse(text).body)
    except (SyntaxError, ValueError):
        return False


def _typed(node: ast.expr, variables: dict[str, ast.expr]) -> Iterator[ast.Constant]:
    match node:
        case ast.Constant():
            yield node
        case ast.Name(id=name) if name in variables:
            yield from _typed(variables.pop(name), variables)
        case ast.JoinedStr(values=parts):
            yield from (part for part in parts if isinstance(part, ast.Constant))
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            both = [*_typed(left, variables), *_typed(right, variables)]
            yield from (part for part in both if isinstance(part.value, str))
        case (
            ast.BinOp(left=ast.Constant(value=str()) as template, op=ast.Mod())
            | ast.Call(func=ast.Attribute(value=ast.Constant() as template, attr="format"))
        ):
            yield template


def _set_once(tree: ast.Module) -> dict[str, ast.expr]:
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    times = Counter(name.id for name in names if isinstance(name.ctx, ast.Store))
    return {
        target.id: statement.value
        for statement in tree.body
        if isinstance(statement, ast.Assign)
        for target in statement.targets
        if isinstance(target, ast.Name) and times[target.id] == 1
    }
