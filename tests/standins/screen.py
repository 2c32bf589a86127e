"""The `sheetmate` command in a terminal of its own, with someone at the keyboard."""

import os
import re
import subprocess
import termios
from functools import partial

import pexpect.fdpexpect

from tests.standins.program import COMMAND, ELSEWHERE, _parent, environment


class Screen:
    def __init__(self, cloud, folder, *arguments, columns=100, cold=False, **settings):
        ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (40, columns))
        afresh = partial(subprocess.Popen, preexec_fn=partial(os.login_tty, 0))
        launch = afresh if cold or ELSEWHERE else _parent(cloud).fork
        with os.fdopen(theirs, "rb") as terminal:
            self._process = launch(
                [COMMAND, *arguments],
                cwd=folder,
                env=environment(cloud, TERM="xterm", PROMPT_TOOLKIT_NO_CPR="1", **settings),
                **dict.fromkeys(["stdin", "stdout", "stderr"], terminal),
            )
        self._terminal = pexpect.fdpexpect.fdspawn(ours, encoding="utf-8", timeout=60)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._terminal.close()  # which hangs up
        try:
            self._process.wait(30)
        finally:
            self._process.kill()

    def type(self, keys):
        self._terminal.send(keys)

    def wait_for(self, pattern):
        """Gives all that was shown since the last wait."""
        ended = self._terminal.expect([re.compile(pattern, re.DOTALL), pexpect.EOF])
        assert not ended, self._terminal.before
        return self._terminal.before + self._terminal.after

    def status(self):
        self._terminal.expect(pexpect.EOF)
        assert "Traceback" not in self._terminal.before
        return self._process.wait(30)
