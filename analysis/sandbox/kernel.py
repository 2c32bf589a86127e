"""The kernel's guards: capabilities, Landlock, resource limits and seccomp."""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import struct
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from analysis.sandbox import syscalls

_libc = ctypes.CDLL(None, use_errno=True)
_libc.syscall.restype = ctypes.c_long

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_NO_NEW_PRIVS = 1, 4, 38
CAPABILITY_VERSION_3 = 0x20080522

# Landlock ABI 1 (Linux 5.13) is enough, as seccomp refuses all that later versions add.
EVERY_RIGHT, READ_FILES_AND_FOLDERS, RULE_PATH_BENEATH = (1 << 13) - 1, 0b1100, 1

SET_MODE_FILTER, ON_ALL_THREADS = 1, 1
LOAD, JUMP_IF_EQUAL, JUMP_IF_ANY_BIT, RETURN = 0x20, 0x15, 0x45, 0x06
ALLOW, REFUSE, KILL = 0x7FFF0000, 0x00050000 | errno.EPERM, 0x80000000
NUMBER, ARCHITECTURE, SECOND_ARGUMENT, THIRD_ARGUMENT = 0, 4, 24, 32
WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# Other fcntl commands can signal another process or lock a file.
PLAIN_FCNTL = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC)


def die_first() -> None:
    """If the machine runs out of memory all the same, the kernel is to kill this, not the bot."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def drop_privileges() -> None:
    """Give up root's powers for good, leave no core dump, and die with the parent."""
    # Capabilities and Landlock bind one thread, and those that it starts later.
    if len(list(Path("/proc/self/task").iterdir())) != 1:
        raise OSError("a library started a thread before confinement")
    _call("capset", struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24))
    _call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("prctl", PR_SET_DUMPABLE, 0, 0, 0, 0)
    _call("prctl", PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def read_only(folders: Iterable[Path]) -> None:
    """Landlock: these folders can be read, nothing else can, and nothing can be written."""
    ruleset = _call("landlock_create_ruleset", struct.pack("Q", EVERY_RIGHT), 8, 0)
    for folder in folders:
        handle = os.open(folder, os.O_PATH)
        rule = struct.pack("=Qi", READ_FILES_AND_FOLDERS, handle)
        _call("landlock_add_rule", ruleset, RULE_PATH_BENEATH, rule, 0)
        os.close(handle)
    _call("landlock_restrict_self", ruleset, 0)
    os.close(ruleset)


def address_space() -> int:
    return int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()


def limit(memory: int, cpu_seconds: int, file_size: int) -> None:
    for kind, most in [
        (resource.RLIMIT_AS, memory),
        (resource.RLIMIT_CPU, cpu_seconds),
        (resource.RLIMIT_FSIZE, file_size),
        (resource.RLIMIT_NOFILE, 256),
        (resource.RLIMIT_CORE, 0),
    ]:
        resource.setrlimit(kind, (most, most))


def filter_calls(*, may_open: bool) -> None:
    """seccomp: refuse every call not listed, so no socket, process, thread or signal."""
    program = [
        _op(LOAD, ARCHITECTURE),
        _op(JUMP_IF_EQUAL, syscalls.audit_arch(), 1, 0),
        _op(RETURN, KILL),
        _op(LOAD, NUMBER),
    ]
    for name in syscalls.HARMLESS:
        program += _on(name, [_op(RETURN, ALLOW)])
    program += _on("fcntl", _only_commands(PLAIN_FCNTL))
    if may_open:
        program += _on("getdents64", [_op(RETURN, ALLOW)]) + _on("openat", _only_reading())
    program.append(_op(RETURN, REFUSE))
    code = ctypes.create_string_buffer(b"".join(program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    if _call("seccomp", SET_MODE_FILTER, ON_ALL_THREADS, header) != 0:
        raise OSError("seccomp could not bind every thread")


def _on(name: str, verdict: list[bytes]) -> list[bytes]:
    return [_op(JUMP_IF_EQUAL, syscalls.number(name), 0, len(verdict)), *verdict]


def _only_commands(commands: Iterable[int]) -> list[bytes]:
    verdict = [_op(LOAD, SECOND_ARGUMENT)]
    for command in commands:
        verdict += [_op(JUMP_IF_EQUAL, command, 0, 1), _op(RETURN, ALLOW)]
    return [*verdict, _op(RETURN, REFUSE)]


def _only_reading() -> list[bytes]:
    return [
        _op(LOAD, THIRD_ARGUMENT),
        _op(JUMP_IF_ANY_BIT, WRITING_FLAGS, 0, 1),
        _op(RETURN, REFUSE),
        _op(RETURN, ALLOW),
    ]


def _op(code: int, operand: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, operand)


def _call(name: str, *arguments: int | bytes) -> int:
    words = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    result: int = _libc.syscall(ctypes.c_long(syscalls.number(name)), *words)
    if result < 0:
        raise OSError(f"{name}: {os.strerror(ctypes.get_errno())}")
    return result
