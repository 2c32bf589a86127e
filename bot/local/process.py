"""Start the model's own process, and reach it as any provider is reached."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from subprocess import PIPE

from pydantic import TypeAdapter

from analysis.model import Model
from analysis.results import Note, Problem
from bot.local.serving import CONTEXT_TOKENS, Serving
from cards.wording import say

SECONDS = 900  # a full context, on two slow cores


@asynccontextmanager
async def run(
    file: Path | None, *, may_download: bool, by_example: bool, hides_cells: bool
) -> AsyncIterator[Model]:
    """The first start downloads the model, with a progress bar on stderr."""
    if not find_spec("xllamacpp"):
        raise Problem("missing_local_extra")
    command = [sys.executable, "-P", "-m", "bot.local.server", *([str(file)] if file else [])]
    environment = os.environ.copy()
    if may_download:  # say why, before a download begins
        print(say("local_chosen"), file=sys.stderr)
    else:
        environment["HF_HUB_OFFLINE"] = "1"
    # In a session of its own it outlives Ctrl+C, and can finish the answer in hand.
    process = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, env=environment, start_new_session=True
    )
    try:
        serving = await _started(process)

        async def key() -> str:
            if process.returncode is not None:
                raise Problem("local_model_stopped")
            return serving.key

        yield Model(
            serving.name,
            key,
            serving.url,
            SECONDS,
            direct=True,
            is_local=True,
            by_example=by_example,
            hides_cells=hides_cells,
            context_tokens=CONTEXT_TOKENS,
        )
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


async def _started(process: asyncio.subprocess.Process) -> Serving:
    assert process.stdout
    if not (line := await process.stdout.readline()):
        raise Problem("local_model_died", status=await process.wait())
    report: Serving | Note = TypeAdapter(Serving | Note).validate_json(line)
    if isinstance(report, Note):
        raise Problem.of(report)
    return report
