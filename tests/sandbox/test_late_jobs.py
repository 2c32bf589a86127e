"""A job that was not named at the start gets a fork server of its own, on first use."""

import asyncio
import os
import signal
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from analysis.sandbox.client import MB, Limits, Sandbox, Stopped
from tests.standins.cloud import wait_for

# It loads for as long as a file named after it exists, and answers with its server's id.
JOB = """
import os, time
SERVER = os.getpid()
def preload(sealed):
    while os.path.exists(__file__ + ".hold"): time.sleep(0.01)
def prepare(sealed): pass
def run(request, files):
    time.sleep(request)
    return SERVER
"""


@pytest.fixture
async def sandbox(tmp_path, monkeypatch):
    for name in ("early", "late"):
        (tmp_path / f"{name}.py").write_text(JOB)
    monkeypatch.syspath_prepend(tmp_path)
    async with Sandbox(["early"], runs=1) as sandbox:
        yield sandbox


def start(sandbox, job, sleep=0, seconds=20):
    return asyncio.create_task(sandbox.run(job, sleep, [], Limits(seconds, MB), TypeAdapter(int)))


async def kill(sandbox, job):
    server = sandbox._servers[job,]
    os.kill(server._process.pid, signal.SIGKILL)
    await asyncio.to_thread(wait_for, lambda: not server.alive, 5)


async def test_its_start_takes_neither_a_place_nor_the_runs_time(sandbox, tmp_path):
    (tmp_path / "late.py.hold").touch()
    late = start(sandbox, "late", seconds=2)
    early = await start(sandbox, "early", sleep=2.1)
    assert not late.done()
    (tmp_path / "late.py.hold").unlink()
    assert await late != early


async def test_runs_share_one_server_even_if_the_first_gives_up(sandbox, tmp_path):
    (tmp_path / "late.py.hold").touch()
    first, second, third = (start(sandbox, "late") for _ in range(3))
    await asyncio.sleep(0)
    first.cancel()
    (tmp_path / "late.py.hold").unlink()
    assert await second == await third


async def test_it_waits_for_a_place_and_outlives_its_server_meanwhile(sandbox):
    before = await start(sandbox, "late")
    holder, waiting = start(sandbox, "early", sleep=600), start(sandbox, "late")
    await asyncio.sleep(0.1)
    assert not waiting.done()
    await kill(sandbox, "late")
    holder.cancel()
    assert await waiting != before


async def test_a_job_that_cannot_load_spoils_no_other(sandbox):
    with pytest.raises(Stopped, match="did not start"):
        await start(sandbox, "missing")
    assert await start(sandbox, "early")


async def test_every_server_ends_with_the_sandbox(sandbox):
    servers = [Path(f"/proc/{await start(sandbox, job)}") for job in ("early", "late")]
    await sandbox.__aexit__()
    assert not any(map(Path.exists, servers))
