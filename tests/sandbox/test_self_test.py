"""The mode is chosen by trying it. Lesser kernels are imitated by refusing their missing calls."""

import subprocess
import sys

import pytest

from analysis.results import Problem
from analysis.sandbox import client, selftest
from tests.samples import SALES
from tests.standins.program import COMMAND

WITHOUT = """
import ctypes, errno, os, struct, sys
from analysis.sandbox import kernel as k
program = [k._op(k.LOAD, k.NUMBER)]
for name in sys.argv[1].split():
    program += k._on(name, [k._op(k.RETURN, 0x50000 | errno.ENOSYS)])
program.append(k._op(k.RETURN, k.ALLOW))
code = ctypes.create_string_buffer(b"".join(program))
k._call("prctl", k.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
k._call("seccomp", k.SET_MODE_FILTER, 0, struct.pack("HP", len(program), ctypes.addressof(code)))
os.execv(sys.argv[2], sys.argv[2:])
"""


def run_without(calls, folder):
    """The script reports whether it can open a library's file, as only Landlock mode allows."""
    (folder / "sales.csv").write_bytes(SALES)
    (folder / "script.py").write_text(
        "try: mode = open(pd.__file__) and 'landlock'\n"
        "except PermissionError: mode = 'seccomp'\n"
        "answer(f'{mode} {df.units.sum()}')"
    )
    command = [sys.executable, "-c", WITHOUT, calls, COMMAND, "run", "script.py", "sales.csv"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("missing", "mode"), [("", "landlock"), ("landlock_create_ruleset", "seccomp")]
)
def test_the_best_mode_that_holds_is_chosen(tmp_path, missing, mode):
    assert run_without(missing, tmp_path).stdout.startswith(f"{mode} 20")


def test_without_seccomp_it_says_why_and_runs_nothing(tmp_path):
    done = run_without("seccomp", tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "will run none" in done.stderr and "seccomp: Function not implemented" in done.stderr


async def test_a_mode_that_lets_a_probe_through_is_not_used(monkeypatch, tmp_path):
    monkeypatch.setattr(client, "library_folders", lambda: ["/"])
    async with client.Sandbox([]) as sandbox:
        assert sandbox.mode == "seccomp"
    with pytest.raises(Problem) as refused:
        await client.Sandbox([], modes=["landlock"]).__aenter__()
    assert "could read a file" in refused.value.note.params["why"]


def test_every_probe_of_the_self_test_gets_through_unconfined(tmp_path):
    (tmp_path / "canary").touch()
    request = f"{{'canary': {str(tmp_path / 'canary')!r}, 'pid': os.getpid(), 'too_much': 1 << 29}}"
    script = f"import os, {selftest.__name__} as test; print(len(test.run({request}, [])))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "8\n"
