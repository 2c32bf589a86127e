"""What the peers' adapters share: the command line of `sheetmate ask --json`, and its replies.

The peers run model-written code unconfined. A temporary working folder keeps stray files out of
the way, and protects nothing.
"""

import argparse
import ast
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir, redirect_stdout, suppress
from pathlib import Path
from typing import Any

MOST_CALLS = 5  # Sheetmate's own limit for a question
CLIENT_SECONDS = 86_400  # the scorer's time limit is the only one

Reply = dict[str, Any]
Ask = Callable[[str], Reply]


def bare_value(text: str) -> Any:
    """Read an answer in words as a literal, a number or a list, or else leave it as it is."""
    text = re.sub(r"^```\w*\n", "", text.strip()).removesuffix(".").strip("`* \n")
    if re.search(r"@\w+\[", text):  # the scorer reads named values itself
        return text
    if re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d+)?", text):
        text = text.replace(",", "")
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError):
            return json.loads(json.dumps(parse(text), default=list))
    if "\n" in text:
        lines = filter(str.strip, text.splitlines())
        return [bare_value(re.sub(r"^\s*([-*]|\d+\.) ", "", line)) for line in lines]
    items = re.split(r", (?!\d{4}$)(?:and )?", text)  # the comma before a year belongs to a date
    return items if len(items) > 1 else text


def serve(start: Callable[[str, list[str]], Ask]) -> None:
    """`start(file, calls)` opens a conversation, and adds each reply of the model to `calls`."""
    parser = argparse.ArgumentParser()
    parser.add_argument("verb", choices=["ask"])
    parser.add_argument("file", type=Path)
    parser.add_argument("-q", action="append", dest="questions", required=True)
    parser.add_argument("--json", action="store_true", required=True)
    arguments, out = parser.parse_args(), sys.stdout
    calls: list[str] = []
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        file = Path(shutil.copy(arguments.file, folder))  # the model's code may overwrite it
        with chdir(folder):
            ask = start(file.name, calls)
            for question in arguments.questions:
                calls.clear()
                reply = attempt(ask, question) | {"model_calls": len(calls), "transcript": calls}
                print(json.dumps(reply, default=str), file=out, flush=True)


def attempt(ask: Ask, question: str) -> Reply:
    try:
        return {"status": "answered", **ask(question)}
    except (Exception, SystemExit) as error:  # the model's code may call exit()
        return {"status": "failed", "text": f"{type(error).__name__}: {error}"}


def endpoint() -> dict[str, Any]:
    return {
        "base_url": os.environ.get("OPENAI_BASE_URL"),
        "api_key": os.environ.get("OPENAI_API_KEY") or "none",
        "temperature": 0,
        "timeout": CLIENT_SECONDS,
        "max_retries": 0,
    }
