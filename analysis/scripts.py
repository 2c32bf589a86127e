"""Read the model's code without running it: find it in a reply, and see how it starts and ends."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator

CODE_BLOCK = re.compile(
    r"(?P<fence>```|~~~) ?(?P<language>\w*)(?:[ \t]*\r?\n|(?<=python) )(?P<code>.*?)"
    r"(?:^[ \t]*(?P=fence)|(?P=fence)[ \t\r]*$|\Z)",
    re.DOTALL | re.MULTILINE,
)
OUR_NAMES = re.compile(r"\b(df|plt|pd)\b|\b(answer|print|keep)\(|\btables\[")
SHELVES = {"tables", "set_aside", "files"}
SHELF_IN_TEXT = re.compile(rf"\b({'|'.join(SHELVES)})(\[|\.\w+\()")  # as `query` takes it
BY_ANY_NAME = {"eval", "exec", "globals", "locals", "vars"}
LONGEST_PREAMBLE = 300


def code_in(reply: str) -> str:
    """The reply's Python. A small model splits it up, or leaves the fence or language out."""
    blocks = [(m["language"].lower(), m["code"]) for m in CODE_BLOCK.finditer(reply)]
    python = [code for language, code in blocks if language in ("python", "python3", "py")]
    unnamed = [code for language, code in blocks if not language and OUR_NAMES.search(code)]
    bare = [reply] if OUR_NAMES.search(reply) and tree_of(reply).body else []
    return "\n".join(textwrap.dedent(code).strip() for code in python or unnamed[:1] or bare)


def as_written(code: str, reply: str) -> str:
    """The code in a block: as `reply` starts if it can be, which a server then has in its cache."""
    block = CODE_BLOCK.search(reply)
    if block and block["fence"] == "```" and block.start() <= LONGEST_PREAMBLE:
        start = reply[: block.end("code")].removesuffix("\n") + "\n```"
        if code_in(start) == code:
            return start
    return f"```python\n{code}\n```"


def from_code_on(text: str) -> str:
    block = CODE_BLOCK.search(text)
    return text[block.start() :] if block and block.start() and code_in(text) else text


def up_to_code_end(text: str) -> str:
    block = CODE_BLOCK.search(text)
    return text[: block.end()] if block else text


def with_result(code: str) -> str:
    """A small model cannot put output into words, so what it prints or last sets is its result."""
    body = tree_of(code).body
    printed = [each for statement in body if (call := _print_in(statement)) for each in call.args]
    match body[-1:]:
        case [ast.Expr(ast.JoinedStr() as sentence)]:
            printed = [sentence]
        case [ast.Expr() as last] if not _print_in(last):
            return code
        case [ast.Assign([ast.Name() as name])] if not printed and ".plot" not in code:
            printed = [name]
    if not (shown := dict(each for node in printed for each in _figures(node))):
        return code
    named = ", ".join(f"{name!r}: {value}" for name, value in shown.items())
    value = f"{{{named}}}" if len(shown) > 1 else next(iter(shown.values()))
    if len(printed) == 1 and isinstance(printed[0], ast.JoinedStr):  # its words may give a scale
        return f"{code}\nanswer({ast.unparse(printed[0])}, value={value})"
    return f"{code}\n{value}"


def reads_df(tree: ast.Module) -> bool:
    """False for code that starts by setting its own `df`: the newest file is then no source."""
    for statement in tree.body:
        uses = [n for n in ast.walk(statement) if isinstance(n, ast.Name) and n.id == "df"]
        if uses:
            sets = isinstance(statement, ast.Assign) and uses == statement.targets
            return not sets
    return False


def keys_read(tree: ast.Module) -> set[str] | None:
    """The names under which it takes tables and members. None if it may take others too."""
    keys, spelt_out = set(), set()
    for node in ast.walk(tree):  # a parent comes before its children
        match node:
            case ast.Subscript(ast.Name(name) as shelf, ast.Constant(str(key))) if name in SHELVES:
                keys.add(key)
                spelt_out.add(shelf)
            case ast.Name(name) if name in SHELVES | BY_ANY_NAME and node not in spelt_out:
                return None
            case ast.Constant(str(text)) if SHELF_IN_TEXT.search(text):
                return None
            case ast.Attribute(_, "read_csv") | ast.alias("read_csv"):
                return None
    return keys


def tree_of(code: str) -> ast.Module:
    """Empty if the code does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):  # they would quote the code in the log
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def words_in(code: str) -> set[str]:
    """Its strings, names and attributes, among which are the tables and columns that it uses."""
    words = set()
    for node in ast.walk(tree_of(code)):
        match node:
            case ast.Constant(str(word)) | ast.Attribute(_, word) | ast.Name(word):
                words.add(word)
    return words


def _print_in(statement: ast.stmt) -> ast.Call | None:
    match statement:
        case ast.Expr(ast.Call(ast.Name("print")) as call):
            return call
    return None


def _figures(node: ast.expr) -> Iterator[tuple[str, str]]:
    """The name and code of each thing printed, to the places that it was printed to."""
    match node:
        case ast.JoinedStr(parts):
            yield from (each for part in parts for each in _figures(part))
        case ast.FormattedValue(value, _, spec):
            name, places = ast.unparse(value), re.search(r"\.(\d)f", ast.unparse(spec or value))
            yield name, f"round({name}, {places[1]})" if spec and places else name
        case ast.Call(ast.Name("round"), [value, *_]):
            yield ast.unparse(value), ast.unparse(node)
        case _ if not isinstance(node, ast.Constant):
            yield ast.unparse(node), ast.unparse(node)
