"""Run a command in a fork of a process that has done the imports and warm-ups of a start.

The fork has its own id, folder, environment and streams. It ends as any Python program does, short
of unloading its modules. Its sandbox's server is forked likewise, from a process that has the
server's own empty environment.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace

# The commands, and what their libraries import on first use.
IMPORTS = """
    bot.app bot.cli bot.doctor.checkup bot.terminal.commands bot.terminal.replay alembic.command
    httpcore2 openai.resources.chat.chat pkgutil psycopg sqlalchemy.dialects.postgresql
    sqlalchemy.dialects.sqlite
"""
JOBS = "analysis.sandbox.selftest analysis.tables.job analysis.execute.job analysis.export.job"

ending = SimpleNamespace(status=None)


class Parent:
    """Every fork inherits `environment`: aiohttp reads whom to trust when it is imported."""

    def __init__(self, environment, kind="commands"):
        self._orders, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            subprocess.Popen(  # it ends when nobody is left to give it orders
                [sys.executable, "-P", __file__, kind],
                env=environment,
                stdin=theirs,
                stdout=subprocess.DEVNULL,
            )

    def fork(self, command, cwd, env, stdin, stdout, stderr):
        order = json.dumps([command, str(cwd), env]).encode()
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            files = [file.fileno() for file in (theirs, stdin, stdout, stderr)]
            socket.send_fds(self._orders, [order], files)
        return Fork(ours)


class Fork:
    """As much of Popen as the tests use. `news` brings the process's id, then its status."""

    def __init__(self, news):
        self._news, self.pid, self.returncode = news, int(news.recv(16)), None

    def poll(self, timeout=0):
        if self.returncode is None and select.select([self._news], [], [], timeout)[0]:
            with self._news:
                self.returncode = int(self._news.recv(16))
        return self.returncode

    def wait(self, timeout=None):
        assert self.poll(timeout) is not None, "it did not end in time"
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _warm_commands():
    _fork_servers_too()
    for name in IMPORTS.split():
        importlib.import_module(name)
    import anyio

    from analysis.data import Data
    from cards.wording import catalogue

    anyio.run(anyio.sleep, 0)  # which loads its asyncio half
    catalogue("en")
    kinds = Data.__subclasses__()
    for kind in kinds:  # each builds its schema when it is first used
        kind.model_rebuild(raise_errors=False)
        kinds += kind.__subclasses__()


def _fork_servers_too():
    from analysis.sandbox import forks

    path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    servers = Parent(forks.ENVIRONMENT | path, "servers")

    def start(command, stdin, cwd, **how):
        jobs, readable, *_ = json.loads(command[-1])
        if not readable or not set(jobs) <= set(JOBS.split()):  # it needs another warm-up
            return subprocess.Popen(command, stdin=stdin, cwd=cwd, **how)
        script = [str(Path(forks.__file__).with_name("server.py")), command[-1]]
        with open(stdin, closefd=False) as control:
            return servers.fork(script, cwd, {}, control, *[sys.stderr] * 2)

    forks.subprocess = SimpleNamespace(Popen=start, DEVNULL=subprocess.DEVNULL)


def _warm_servers():
    for job in map(importlib.import_module, JOBS.split()):
        job.preload = cache(job.preload)  # the fork will ask again
        job.preload(sealed=False)


def _serve(kind):
    atexit.register(_leave)  # first, so that it runs last
    gc.disable()
    {"commands": _warm_commands, "servers": _warm_servers}[kind]()
    gc.freeze()  # or a fork's collections would copy every page
    gc.enable()
    with socket.socket(fileno=os.dup(0)) as orders:
        while True:
            order, files, _, _ = socket.recv_fds(orders, 1 << 16, 4)
            if not order:
                return
            if not os.fork():  # left unreaped until the tests end
                break
            for file in files:
                os.close(file)
    _fork_and_watch(files[0])
    _become(*json.loads(order), streams=files[1:])


def _fork_and_watch(news):
    """Returns only in the fork."""
    if pid := os.fork():
        os.write(news, b"%d" % pid)
        with suppress(BrokenPipeError):  # a server outlives a bot that was killed
            os.write(news, b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
    os.close(news)


def _become(command, cwd, env, streams):
    for standard, file in enumerate(streams):
        os.dup2(file, standard)
        os.close(file)
    if os.isatty(0):
        os.login_tty(0)
        # The parent's takes itself for a file.
        sys.stdout = os.fdopen(1, "w", encoding=sys.stdout.encoding, closefd=False)
    os.chdir(cwd)
    os.environ.update(env)
    sys.argv = command
    try:
        runpy.run_path(command[0], run_name="__main__")
    except SystemExit as leaving:
        ending.status = leaving.code
        raise


def _leave():
    """Unloading the modules would copy every page that is shared with the parent."""
    if isinstance(ending.status, int):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(ending.status)


if __name__ == "__main__":
    _serve(sys.argv[1])
