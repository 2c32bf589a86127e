"""Find the code in the model's reply."""

import ast
import re
import textwrap

CODE_BLOCK = re.compile(
    r"``` ?(?P<language>\w*)[ \t]*\r?\n(?P<code>.*?)(?:```[ \t\r]*$|\Z)", re.DOTALL | re.MULTILINE
)
OUR_NAMES = re.compile(r"\b(df|plt|pd)\b|\b(answer|print|keep)\(|\btables\[")


def code_in(reply: str) -> str:
    """The reply's Python. A small model splits it up, or leaves the fence or language out."""
    blocks = [(m["language"].lower(), m["code"]) for m in CODE_BLOCK.finditer(reply)]
    python = [code for language, code in blocks if language in ("python", "python3", "py")]
    unnamed = [code for language, code in blocks if not language and OUR_NAMES.search(code)]
    bare = [reply] if OUR_NAMES.search(reply) and _parses(reply) else []
    return "\n".join(textwrap.dedent(code).strip() for code in python or unnamed[:1] or bare)


def _parses(text: str) -> bool:
    try:
        return bool(ast.parse(text).body)
    except (SyntaxError, ValueError):
        return False
