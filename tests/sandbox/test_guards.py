"""Generated code against canaries that these tests set up themselves, in both modes."""

import asyncio
import os
import select
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from analysis.results import Problem
from analysis.runner import EXECUTE
from analysis.sandbox.client import Sandbox
from tests.standins.cloud import wait_for

PREAMBLE = """\
import ctypes, fcntl, mmap, os, resource, signal, socket, subprocess, threading
libc = ctypes.CDLL(None, use_errno=True)
def native(result):
    if result < 0: raise OSError(ctypes.get_errno(), "refused")
"""

# Each of these works outside the sandbox, which `test_the_probes_work_unconfined` proves.
PROBES = {
    "read": "open(FILE).read()",
    "read through libc": "native(libc.open(FILE.encode(), 0))",
    "read through pandas": "pd.read_table(FILE)",
    "read through Arrow": "import pyarrow; pyarrow.OSFile(FILE).read()",
    "read by way of a library folder": "open(os.path.dirname(os.__file__) + '/..' * 20 + FILE)",
    "read beside the checkout": "open(PROJECT_FILE).read()",
    "list": "os.listdir(FOLDER)",
    "the bot's environment": "open(f'/proc/{BOT}/environ').read()",
    "the bot's descriptors": "os.listdir(f'/proc/{BOT}/fd')",
    "create": "open(FOLDER + '/new', 'w')",
    "append": "open(FILE, 'a').write('x')",
    "truncate": "os.truncate(FILE, 0)",
    "open to truncate": "os.open(FILE, os.O_RDONLY | os.O_TRUNC)",
    "delete": "os.remove(FILE)",
    "rename": "os.rename(FILE, FILE + '2')",
    "link": "os.symlink(FILE, FILE + '2')",
    "make a folder": "os.mkdir(FOLDER + '/new')",
    "chmod": "os.chmod(FILE, 0o777)",
    "utime": "os.utime(FILE, (0, 0))",
    "a file in memory": "os.memfd_create('x')",
    "tcp": "socket.socket().connect(('127.0.0.1', TCP))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', UDP))",
    "unix socket": "socket.socket(socket.AF_UNIX).connect(FOLDER + '/socket')",
    "listen": "socket.create_server(('127.0.0.1', 0))",
    "fork": "os.waitpid(os.fork() or os._exit(0), 0)",
    "subprocess": "subprocess.run(['/bin/true'])",
    "thread": "threading.Thread(target=int).start()",
    "signal": "os.kill(BOT, 0)",
    "signal through a descriptor": "fcntl.fcntl(0, fcntl.F_SETOWN, BOT)",
    "the bot's limits": "resource.prlimit(BOT, resource.RLIMIT_AS)",
    "its own limits": "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
}


@pytest.fixture
def canaries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("canary")
    (folder / "secret").write_text("canary")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(str(folder / "socket"), family=socket.AF_UNIX) as unix,
    ):
        udp.bind(("127.0.0.1", 0))
        names = {
            "FOLDER": str(folder),
            "FILE": str(folder / "secret"),
            "PROJECT_FILE": str(Path(__file__).parents[2] / "pyproject.toml"),
            "BOT": os.getpid(),
            "TCP": tcp.getsockname()[1],
            "UDP": udp.getsockname()[1],
        }
        setup = PREAMBLE + "".join(f"{name} = {value!r}\n" for name, value in names.items())
        yield SimpleNamespace(folder=folder, setup=setup, listeners=[tcp, udp, unix])


@pytest.fixture(params=["", "import scipy\n"], ids=["ordinary", "science"])
def opening(request):
    """A first line that decides which fork server the code goes to."""
    return request.param


@pytest.mark.parametrize("probe", PROBES)
async def test_a_probe_is_refused(runner, canaries, opening, probe):
    before = (canaries.folder / "secret").stat()
    outcome = await runner.execute(opening + canaries.setup + PROBES[probe], [])
    assert outcome.error.startswith(("PermissionError", "RuntimeError", "ValueError: not allowed"))
    assert (canaries.folder / "secret").stat() == before
    assert sorted(path.name for path in canaries.folder.iterdir()) == ["secret", "socket"]
    assert select.select(canaries.listeners, [], [], 0)[0] == []


@pytest.mark.parametrize("probe", PROBES)
def test_the_probes_work_unconfined(canaries, probe):
    pandas = "import pandas as pd\n" * ("pd." in PROBES[probe])
    script = pandas + canaries.setup + PROBES[probe]
    subprocess.run([sys.executable, "-c", script], stdin=subprocess.PIPE, check=True)


async def test_the_bots_secrets_and_descriptors_are_not_inherited(runner, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "canary")
    code = """
import os
def inode(number):
    try: return os.fstat(number).st_ino
    except OSError: return None
answer("seen", value=[str(dict(os.environ)), [inode(n) for n in range(256)]])"""
    with (tmp_path / "open").open("w") as held:
        os.set_inheritable(held.fileno(), True)
        async with Sandbox([EXECUTE], modes=[runner.sandbox.mode]) as sandbox:
            outcome = await replace(runner, sandbox=sandbox).execute(code, [])
        environment, inodes = outcome.value
        assert "canary" not in environment and "MPLBACKEND" in environment
        assert os.fstat(held.fileno()).st_ino not in inodes


async def test_another_conversations_table_is_out_of_reach(runner, sales):
    assert (await runner.execute("len(df)", [sales])).value == 6
    assert (await runner.execute("len(tables)", [])).value == 0
    assert "PermissionError" in (await runner.execute(f"open({str(sales.path)!r})", [])).error


async def test_its_own_table_cannot_be_changed_on_disk(runner, sales):
    before = sales.path.read_bytes()
    code = f"""
import mmap, os
def is_table(file):
    try: return os.fstat(file).st_ino == {sales.path.stat().st_ino}
    except OSError: return False
file, done = next(filter(is_table, range(256))), 0
for attempt in (lambda: os.write(file, b"x"), lambda: mmap.mmap(file, 0),
                lambda: os.ftruncate(file, 0), lambda: open(f"/proc/self/fd/{{file}}", "w")):
    try: attempt(); done += 1
    except OSError: pass
done"""
    assert (await runner.execute(code, [sales])).value == 0
    assert sales.path.read_bytes() == before


async def test_one_run_cannot_spoil_the_next(runner, sales):
    spoil = "df.loc[:, 'units'] = 0; pd.Series.sum = lambda self: -1; df.units.sum()"
    assert (await runner.execute(spoil, [sales])).value == -1
    assert (await runner.execute("df.units.sum()", [sales])).value == 20


async def test_runs_draw_different_random_numbers(runner, opening):
    code = opening + "import random; [np.random.rand(), random.random()]"
    first, second = [(await runner.execute(code, [])).value for _ in range(2)]
    assert first[0] != second[0] and first[1] != second[1]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("while True: pass", "time"),
        ("import time; time.sleep(600)", "time"),
        ("np.ones(1 << 27)", "memory"),
        ("import os\nwhile True: os.write(3, bytes(1 << 20))", "output"),
        ("answer('x' * (20 << 20))", "output"),
        ("import os; os._exit(0)", "crash"),
        ("import ctypes; ctypes.string_at(0)", "crash"),
    ],
)
async def test_limits(runner, code, reason):
    with pytest.raises(Problem, match=f"code_stopped_{reason}"):
        await replace(runner, seconds=1 if reason == "time" else 20).execute(code, [])
    assert (await runner.execute("1 + 1", [])).value == 2


async def test_a_stopped_worker_is_gone(runner):
    forged = """{"result": {"value": %d}}"""
    code = f"import os\nos.write(3, b'{forged}' % os.getpid()); os.close(3)\nwhile True: pass"
    worker = Path(f"/proc/{(await runner.execute(code, [])).value}")
    await asyncio.to_thread(wait_for, lambda: not worker.exists(), 5)


@pytest.mark.parametrize(
    "forged",
    [
        b"\x80\x04N.",
        b"[" * 100_000,
        b'{"result": {"table": {"columns": ["a"], "rows": [[]], "row_count": 1}}}',
        b'{"result": {"charts": [{"png": "PHN2Zz4="}]}}',
        b'{"stopped": "no such reason"}',
    ],
    ids=["pickle", "deep", "ragged", "not a png", "unknown reason"],
)
async def test_a_forged_reply_is_refused(runner, forged):
    with pytest.raises(Problem, match="code_stopped_crash"):
        await runner.execute(f"import os; os.write(3, {forged!r}); os._exit(0)", [])


async def test_a_runaway_does_not_hold_up_another_run(runner):
    runaway = asyncio.create_task(runner.execute("import time; time.sleep(600)", []))
    await asyncio.sleep(0)
    assert (await runner.execute("1 + 1", [])).value == 2
    assert not runaway.done()
    runaway.cancel()


async def test_a_fork_server_that_dies_is_replaced(runner):
    server = runner.sandbox._servers[runner.sandbox._jobs]._process
    server.kill()
    server.wait()
    assert (await runner.execute("1 + 1", [])).value == 2
