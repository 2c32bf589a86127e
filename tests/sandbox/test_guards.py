"""Generated code against canaries that these tests set up themselves, in both modes."""

import asyncio
import inspect
import json
import os
import pwd
import select
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from pydantic import TypeAdapter

from analysis.results import Problem
from analysis.runner import EXECUTE
from analysis.sandbox import client, forks
from analysis.sandbox.client import MB, Limits, Sandbox
from tests.sandbox import probes
from tests.sandbox.probes import PLAIN, PROBES, UP_TO_THE_HOST
from tests.standins.cloud import wait_for

CHECKOUT = Path(__file__).parents[2]
IS_ROOT = os.getuid() == 0


@contextmanager
def canaries(user, chosen):
    """All belong to `user`, so that only the sandbox stands in a probe's way."""
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        beside = stack.enter_context(tempfile.NamedTemporaryFile(dir=CHECKOUT, prefix=".canary"))
        for number in range(len(PROBES)):
            (root / str(number) / "empty").mkdir(parents=True)
            (root / str(number) / "secret").write_text("canary")
        os.mkfifo(root / "pipe")
        addresses = [
            (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            (socket.AF_UNIX, socket.SOCK_STREAM, str(root / "socket")),
            (socket.AF_UNIX, socket.SOCK_DGRAM, str(root / "datagrams")),
            (socket.AF_UNIX, socket.SOCK_STREAM, f"\0{root}"),
        ]
        listeners = [stack.enter_context(socket.socket(*each[:2])) for each in addresses]
        for listener, (_, kind, address) in zip(listeners, addresses, strict=True):
            listener.bind(address)
            if kind == socket.SOCK_STREAM:
                listener.listen()
        for path in [root, *root.rglob("*"), beside.name] if IS_ROOT else []:
            os.chown(path, user.pw_uid, user.pw_gid)
        owner = {"user": user.pw_uid, "group": user.pw_gid} if IS_ROOT else {}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        child = subprocess.Popen(["/bin/cat"], env={"KEY": "canary"}, cwd=root, **pipes, **owner)
        stack.enter_context(child)
        os.write(child.stdin.fileno(), b".")
        child.stdout.read(1)  # it has started
        names = {"ROOT": str(root), "BESIDE": beside.name, "CHILD": child.pid}
        names |= {"TCP": listeners[0].getsockname(), "UDP": listeners[1].getsockname()}
        request = {"names": names, "probes": chosen}
        yield SimpleNamespace(root=root, listeners=listeners, request=request)


def state_of(folder):
    return {path: (path.lstat()[:7], path.lstat().st_ctime_ns) for path in folder.rglob("*")}


async def assert_all_refused(user, chosen, attempt):
    with canaries(user, chosen) as made:
        before = state_of(made.root)
        verdicts = await attempt(made.request)
        assert verdicts == dict.fromkeys(chosen, "refused")
        assert state_of(made.root) == before
        assert select.select(made.listeners, [], [], 0)[0] == []


@pytest.fixture(params=["root", "ordinary"])
def user(request):
    if request.param == "root" and not IS_ROOT:
        pytest.skip("the tests are not run by root")
    is_nobody = IS_ROOT and request.param == "ordinary"
    return pwd.getpwnam("nobody") if is_nobody else pwd.getpwuid(os.getuid())


@pytest.fixture
def job(user, tmp_path, monkeypatch):
    """Its server becomes `user` once it has loaded, as Python may lie where only root can go."""
    (tmp_path / "probing.py").write_text(
        "from tests.sandbox.probes import become, run\n"
        f"def preload(sealed): become({user.pw_uid}, {user.pw_gid})\n"
        "def prepare(sealed): pass\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    if user.pw_uid != os.getuid():
        public = [
            folder
            for folder in forks.library_folders()
            if all(each.stat().st_mode & 1 for each in folder.parents)
        ]
        monkeypatch.setattr(client, "library_folders", lambda: public)
    return "probing"


@pytest.fixture(params=["", "import scipy\n"], ids=["ordinary", "science"])
def opening(request):
    """A first line that decides which fork server the code goes to."""
    return request.param


async def test_every_probe_is_refused_to_generated_code(runner, opening):
    async def attempt(request):
        script = f"{inspect.getsource(probes)}\nverdicts = run({request!r}, [])"
        code = f"{opening}names = {{}}\nexec({script!r}, names)\nnames['verdicts']"
        return (await runner.execute(code, [])).value

    await assert_all_refused(pwd.getpwuid(os.getuid()), PROBES, attempt)


@pytest.mark.parametrize("mode", ["landlock", "seccomp"])
async def test_every_probe_is_refused_whoever_runs_the_server(user, job, mode):
    async def attempt(request):
        return await sandbox.run(job, request, [], Limits(20, 64 * MB), TypeAdapter(dict))

    async with Sandbox([job], modes=[mode]) as sandbox:
        assert owner_of(sandbox) == user.pw_uid
        await assert_all_refused(user, PLAIN, attempt)


async def test_a_folder_that_can_be_read_cannot_be_changed(user, job, monkeypatch):
    async def attempt(request):
        monkeypatch.setattr(client, "library_folders", lambda: [request["names"]["ROOT"]])
        request = request | {"probes": {"read": PLAIN["read"]} | request["probes"]}
        async with Sandbox([job], modes=["landlock"]) as sandbox:
            verdicts = await sandbox.run(job, request, [], Limits(20, 64 * MB), TypeAdapter(dict))
        assert verdicts.pop("read") == "worked"
        return verdicts

    await assert_all_refused(user, probes.CHANGES, attempt)


def test_the_probes_work_unconfined(user):
    chosen = PROBES if user.pw_uid == os.getuid() else PLAIN
    with canaries(user, chosen) as made:
        order = json.dumps([user.pw_uid, user.pw_gid, made.request])
        done = subprocess.check_output([sys.executable, probes.__file__], input=order.encode())
        assert select.select(made.listeners, [], [], 0)[0] == made.listeners
    worked = {name for name, verdict in json.loads(done).items() if verdict == "worked"}
    assert chosen.keys() - worked <= UP_TO_THE_HOST.keys()
    assert len(set(map(PLAIN.get, worked))) > 60


def owner_of(sandbox):
    return Path(f"/proc/{sandbox._servers[sandbox._jobs]._process.pid}").stat().st_uid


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


async def test_a_runaway_does_not_hold_up_another_run(runner):
    runaway = asyncio.create_task(runner.execute("import time; time.sleep(600)", []))
    await asyncio.sleep(0)
    assert (await runner.execute("1 + 1", [])).value == 2
    assert not runaway.done()
    runaway.cancel()
