"""macOS and Windows, as far as Linux can pretend: their name, and none of the Unix modules."""

import os
from pathlib import Path

import pytest

from tests.standins.program import _parent, environment
from tests.test_package import SETTINGS

# Libraries choose their own code by system as they load, so they load first.
PRETEND = """
import importlib, sys
import bot.app, bot.cli, bot.doctor.checkup, bot.terminal.commands
ours = [name for name in sys.modules if name.split(".")[0] in ("analysis", "bot", "cards")]
ours = [name for name in ours if name != "bot.metrics"]  # a metric can be registered only once
for name in ours:
    del sys.modules[name]
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios"]))
sys.platform = sys.argv.pop(1)
for name in ours:
    importlib.import_module(name)
sys.exit(sys.modules["bot.cli"].main())
"""


@pytest.fixture
def run(cloud, tmp_path):
    def run(*arguments):
        """Gives its status, and what it wrote to stderr."""
        (tmp_path / "pretend.py").write_text(PRETEND)
        command, errors = ["pretend.py", *arguments], tmp_path / "errors"
        settings = environment(cloud, **SETTINGS if "package" in arguments else {})
        with Path(os.devnull).open("r+") as nothing, errors.open("w") as stderr:
            process = _parent(cloud).fork(command, tmp_path, settings, nothing, nothing, stderr)
        return process.wait(90), errors.read_text()

    return run


@pytest.mark.parametrize(("system", "command"), [("darwin", "serve"), ("win32", "ask")])
def test_one_sentence_says_what_to_run(run, system, command):
    status, errors = run(system, command)
    (sentence,) = errors.splitlines()
    assert status == 2 and "container" in sentence and "WSL2" in sentence


def test_the_app_can_be_packaged_there(run, tmp_path):
    assert run("win32", "package") == (0, "") and (tmp_path / "sheetmate.zip").exists()
