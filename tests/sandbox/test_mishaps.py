"""Kills from outside, a full disk and a tight budget, and what the meter is told of them."""

import asyncio
import errno
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from analysis import runner as running
from analysis.meter import metering
from analysis.results import Problem
from analysis.sandbox import forks
from analysis.sandbox.client import MB, Limits, Sandbox, Stopped
from tests.samples import SALES
from tests.standins.cloud import wait_for

pytestmark = pytest.mark.mode("seccomp")

# It stands in for both jobs. It writes its id to each sink, and waits if its gate is there.
JOB = """
import os, time
def preload(sealed):
    assert not os.path.exists(__file__ + ".broken")
def prepare(sealed): pass
def run(request, files):
    for file in files["name" in request:]: os.write(file, b"%d " % os.getpid())
    while os.path.exists(__file__ + ".gate"): time.sleep(0.005)
    if request.get("name") == "packed": bytes(400 << 20)
    return {"name": request.get("name"), "value": len(bytes(request.get("take", 0)))}
"""


@pytest.fixture
def gate(tmp_path):
    return tmp_path / "job.py.gate"


@pytest.fixture
async def light(tmp_path, monkeypatch):
    """A runner with two places and 600 MB, whose server starts at once."""
    (tmp_path / "job.py").write_text(JOB)
    (tmp_path / "source").write_bytes(SALES)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(running, "LOAD", "job")
    monkeypatch.setattr(running, "EXECUTE", "job")
    async with Sandbox(["job"], runs=2, memory=600 * MB) as sandbox:
        yield running.Runner(sandbox, 20, 2048, max_file_mb=500, max_columns=9, most_cells=9)


def start(runner, work, target, person=""):
    async def turn():
        with metering("turn", person) as spent:
            if work == "read":
                await runner.load("a.csv", target.with_name("source"), target)
            else:
                await runner.execute("", [], None, [target], target.with_suffix(".whole"))
        return spent

    return asyncio.create_task(turn())


async def worker_writing(target, other_than=None):
    def find():
        try:
            pid = int(target.read_text().split()[0])
        except (FileNotFoundError, IndexError):
            return None
        return pid != other_than and pid

    return await asyncio.to_thread(wait_for, find, 20)


def server_of(runner):
    return runner.sandbox._servers[runner.sandbox._jobs]._process


@pytest.mark.parametrize("victim", ["worker", "server"])
@pytest.mark.parametrize("work", ["read", "run"])
async def test_a_job_that_is_killed_runs_once_more(light, gate, tmp_path, work, victim):
    gate.touch()
    task = start(light, work, target := tmp_path / "target")
    first = await worker_writing(target)
    assert read(f"/proc/{first}/oom_score_adj") == "1000\n"
    os.kill(first if victim == "worker" else server_of(light).pid, signal.SIGKILL)
    second = await worker_writing(target, other_than=first)
    gate.unlink()
    spent = await task
    assert read(target) == f"{second} "
    assert (spent.stops, set(spent.seconds)) == ({"killed": 1}, {"sandbox_wait", work})


def read(path):
    return Path(path).read_text()


@pytest.mark.parametrize(("work", "key"), [("read", "reading_cut_off"), ("run", "stopped_crash")])
async def test_but_not_twice(light, gate, tmp_path, work, key):
    gate.touch()
    task, worker = start(light, work, tmp_path / "target"), None
    for _ in range(2):
        worker = await worker_writing(tmp_path / "target", other_than=worker)
        os.kill(worker, signal.SIGKILL)
    with pytest.raises(Problem, match=key):
        await task
    assert not list(tmp_path.glob("target*"))


async def test_code_that_crashes_by_itself_runs_only_once(runner):
    with metering("turn", "") as spent, pytest.raises(Problem, match="code_stopped_crash"):
        await runner.execute("import ctypes; ctypes.string_at(0)", [])
    assert spent.stops == {"crash": 1}


async def test_the_check_restarts_the_server_or_says_that_it_cannot(light, tmp_path):
    for is_broken in (True, False):
        server_of(light).kill()
        server_of(light).wait()
        (tmp_path / "job.py.broken").touch() if is_broken else (tmp_path / "job.py.broken").unlink()
        assert await light.sandbox.check() is not is_broken
    await start(light, "run", tmp_path / "target")
    await light.sandbox.__aexit__()
    assert not await light.sandbox.check()


async def test_small_files_share_a_tight_budget_but_not_one_persons_half(light, gate, tmp_path):
    gate.touch()
    turns = {name: start(light, "read", tmp_path / name, name[0]) for name in ("a1", "a2", "b1")}
    running_now = {}
    while len(running_now) < 2:  # each looks at its file's size first, so either of a's may lead
        await asyncio.sleep(0.01)
        written = [name for name in turns if (tmp_path / name).exists() and read(tmp_path / name)]
        running_now = {name[0] for name in written}
        assert len(written) == len(running_now) and not turns["b1"].done()
    assert await light.sandbox.check()  # with every place taken
    gate.unlink()
    await asyncio.gather(*turns.values())


async def test_a_run_that_wants_more_than_the_budget_gets_the_budget(light):
    def take(size):
        limits = Limits(20, 4096 * MB)
        return light.sandbox.run("job", {"take": size}, [], limits, TypeAdapter(dict))

    assert (await take(500 * MB))["value"] == 500 * MB
    with pytest.raises(Stopped, match="memory"):
        await take(700 * MB)


async def test_a_small_file_that_needs_much_memory_is_read_again_with_more(light, tmp_path):
    with metering("turn", "") as spent:
        file = await light.load("packed", tmp_path / "source", tmp_path / "target")
    assert spent.stops == {"memory": 1} and len(read(file.path).split()) == 1


@pytest.fixture(params=["bytes", "names"])
def full_disk(request, tmp_path, monkeypatch):
    """A folder with room for a few bytes, or for no more files."""
    (folder := tmp_path / "disk").mkdir()
    options = "size=4k" if request.param == "bytes" else "nr_inodes=1"
    mount = ["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder]
    if shutil.which("mount") and not subprocess.run(mount).returncode:
        yield folder
        subprocess.run(["umount", folder], check=True)
        return
    real = Path.open

    def open_full(path, *arguments, **more):
        if path.parent != folder:
            return real(path, *arguments, **more)
        if request.param == "names":
            raise OSError(errno.ENOSPC, "No space left on device")
        real(path, *arguments, **more).close()
        return real(Path("/dev/full"), "wb")

    monkeypatch.setattr(Path, "open", open_full)
    yield folder


async def test_a_full_disk_is_named_and_leaves_no_file(runner, full_disk, tmp_path):
    (tmp_path / "source").write_bytes(b"n\n" + b"1\n" * 5000)
    with pytest.raises(Problem, match="disk_full"):
        await runner.load("a.csv", tmp_path / "source", full_disk / "target")
    assert not list(full_disk.iterdir())


@pytest.mark.parametrize("rows", [600, 50_000])
async def test_a_table_that_does_not_fit_is_not_kept(runner, full_disk, rows):
    code = f"keep('k', pd.DataFrame({{'n': range({rows})}}))"
    try:
        outcome = await runner.execute(code, [], None, [full_disk / "sink"])
    except Problem as problem:
        assert problem.note.key == "disk_full" and not list(full_disk.iterdir())
    else:
        assert not outcome.kept and "No space left" in outcome.error


async def test_a_full_disk_costs_the_download_and_not_the_answer(runner, full_disk):
    outcome = await runner.execute("pd.DataFrame({'n': range(5000)})", [], whole=full_disk / "all")
    assert (outcome.table.row_count, outcome.table.whole) == (5000, None)


def test_what_lies_in_a_library_folder_is_found_by_any_route(tmp_path, monkeypatch):
    (library := tmp_path / "site-packages").mkdir()
    (tmp_path / "link").symlink_to(library)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(library)
    monkeypatch.chdir(library)
    for path in (Path(".env"), tmp_path / "link/not/yet/made", library):
        assert forks.library_holding(path) == library
    assert forks.library_holding(tmp_path / ".env") is None
