"""The model's process: fetch it, serve it with llama.cpp, and print one line that says where."""

import os
import secrets
import sys
import threading
from pathlib import Path
from typing import Any

from analysis.results import Note, Problem
from bot.local import hub
from bot.local.serving import CONTEXT_TOKENS, Serving

REPLY_TOKENS = 600  # a small model can repeat itself for ever
MOST_THREADS = 8


def main() -> None:
    watch = threading.Thread(target=_end_with_the_bot)
    watch.start()
    try:
        runtime = _runtime()
        name, file = _given(Path(sys.argv[1])) if sys.argv[1:] else hub.fetch()
        key = secrets.token_urlsafe()  # other users of this machine can reach the port too
        server = runtime.Server(_configure(runtime.CommonParams(), file, key))
    except Problem as problem:
        print(problem.note.model_dump_json(), flush=True)
    except Exception as error:
        print(Note.of("local_model_failed", why=str(error)).model_dump_json(), flush=True)
    else:
        serving = Serving(name=name, url=f"{server.listening_address}/v1", key=key)
        print(serving.model_dump_json(), flush=True)
    watch.join()


def _runtime() -> Any:
    try:
        import xllamacpp
    except ImportError as error:
        raise Problem("local_library", why=str(error)) from None
    return xllamacpp


def _given(file: Path) -> tuple[str, Path]:
    if not file.is_file():
        raise Problem("cannot_open", file=str(file), why="there is no such file")
    return file.stem, file


def _configure(params: Any, file: Path, key: str) -> Any:
    params.model.path = str(file)
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.ui = params.endpoint_slots = False
    params.n_ctx, params.n_predict, params.n_parallel = CONTEXT_TOKENS, REPLY_TOKENS, 1
    params.cache_ram_mib = 0  # or it keeps up to 8 GB of earlier prompts
    params.enable_reasoning = 0  # on a CPU, thinking aloud takes minutes
    params.sampling.temp = 0
    threads = min(len(os.sched_getaffinity(0)), MOST_THREADS)
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    params.verbosity = 1  # errors only
    return params


def _end_with_the_bot() -> None:
    """The pipe closes however the bot ends, kill -9 included."""
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
