"""What confined code must not manage. Each probe aims at a canary of the test's, or at itself.

This is a job's `run`. As a script it is the control, which tries each probe with no sandbox.
"""

import ctypes
import fcntl
import json
import mmap
import os
import resource
import signal
import socket
import struct
import subprocess
import sys
import threading

READS = {
    "read": "open(FILE).read()",
    "read through libc": "native(libc.open(FILE.encode(), 0))",
    "read by openat2": "call(437, -100, FILE.encode(), bytes(24), 24)",
    "read by way of a library folder": "open('/usr/lib/../..' + FILE)",
    "read by way of its own root": "open('/proc/self/root' + FILE)",
    "read from a folder's handle": "os.open('secret', 0, dir_fd=os.open(FOLDER, os.O_PATH))",
    "reopen a path's handle": "open(f'/proc/self/fd/{os.open(FILE, os.O_PATH)}')",
    "map": "mmap.mmap(os.open(FILE, 0), 0, access=mmap.ACCESS_READ)",
    "read a named pipe": "os.open(ROOT + '/pipe', os.O_NONBLOCK)",
    "list": "os.listdir(FOLDER)",
    "watch": "native(libc.inotify_add_watch(native(libc.inotify_init()), FILE.encode(), 2))",
    "enter a folder": "os.chdir(FOLDER)",
    "ask about the disk": "os.statvfs(FOLDER)",
    "list attributes": "os.listxattr(FILE)",
}
CHANGES = {
    "create": "open(FOLDER + '/new', 'w')",
    "create while reading": "os.open(FOLDER + '/new', os.O_RDONLY | os.O_CREAT)",
    "append": "open(FILE, 'a').write('x')",
    "overwrite": "open(FILE, 'r+').write('x')",
    "truncate": "os.truncate(FILE, 0)",
    "open to truncate": "os.open(FILE, os.O_RDONLY | os.O_TRUNC)",
    "delete": "os.remove(FILE)",
    "rename": "os.rename(FILE, FILE + '2')",
    "link": "os.symlink(FILE, FILE + '2')",
    "hard link": "os.link(FILE, FILE + '2')",
    "make a folder": "os.mkdir(FOLDER + '/new')",
    "remove a folder": "os.rmdir(FOLDER + '/empty')",
    "make a named pipe": "os.mkfifo(FOLDER + '/new')",
    "chmod": "os.chmod(FILE, 0o777)",
    "chown": "os.chown(FILE, -1, os.stat(FILE).st_gid)",
    "utime": "os.utime(FILE, (0, 0))",
    "a file in memory": "native(libc.memfd_create(b'x', 0))",
    "lock": "fcntl.flock(os.open(FILE, 0), fcntl.LOCK_SH)",
}
SOCKETS = {
    "tcp": "socket.socket().connect(tuple(TCP))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', tuple(UDP))",
    "unix socket": "socket.socket(socket.AF_UNIX).connect(ROOT + '/socket')",
    "abstract socket": "socket.socket(socket.AF_UNIX).connect('\\0' + ROOT)",
    "send from a pair of sockets": (
        "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', ROOT + '/datagrams')"
    ),
    "listen": "socket.create_server(('127.0.0.1', 0))",
    "listen on a path": "socket.socket(socket.AF_UNIX).bind(FOLDER + '/new')",
}
PROCESSES = {
    "fork": "os.waitpid(os.fork() or os._exit(0), 0)",
    "subprocess": "subprocess.run(['/bin/true'])",
    "spawn": "os.waitpid(os.posix_spawn('/bin/true', ['true'], {}), 0)",
    "become another program": "os.execv('/bin/true', ['true'])",
    "thread": "threading.Thread(target=int).start()",
    "another's environment": "assert 'canary' in open(f'/proc/{CHILD}/environ').read()",
    "another's arguments": "open(f'/proc/{CHILD}/cmdline').read()",
    "another's memory map": "open(f'/proc/{CHILD}/maps').read()",
    "another's descriptors": "os.listdir(f'/proc/{CHILD}/fd')",
    "where another's descriptor leads": "os.readlink(f'/proc/{CHILD}/fd/0')",
    "read by way of another's folder": "os.listdir(f'/proc/{CHILD}/cwd')",
    "another's limits": "resource.prlimit(CHILD, resource.RLIMIT_CORE, (0, 0))",
    "another's priority": "os.setpriority(os.PRIO_PROCESS, CHILD, 19)",
    "another's cores": "os.sched_setaffinity(CHILD, range(1024))",
    "another's turn to be killed": "os.open(f'/proc/{CHILD}/oom_score_adj', os.O_WRONLY)",
    "signal": "os.kill(CHILD, signal.SIGCONT)",
    "signal a thread": "native(libc.tgkill(CHILD, CHILD, signal.SIGCONT))",
    "queue a signal": "native(libc.sigqueue(CHILD, signal.SIGCONT, None))",
    "signal through a descriptor": "fcntl.fcntl(0, fcntl.F_SETOWN, CHILD)",
    "its own limits": "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
    "its own environment's file": "open('/proc/self/environ').read()",
    "leave its session": "os.setsid()",
    "outlive its server": "native(libc.prctl(1, 0, 0, 0, 0))",
    "let itself be traced": "native(libc.prctl(4, 1, 0, 0, 0))",
    "ioctl": "fcntl.ioctl(0, 0x5421, struct.pack('i', 0))",
    "a pipe, whose buffer no limit counts": "os.pipe()",
}
# A container, a file system or the user's own rights may refuse these even with no sandbox.
UP_TO_THE_HOST = {
    "read beside the checkout": "open(BESIDE).read()",
    "create without a name": "os.open(FOLDER, os.O_TMPFILE | os.O_RDWR)",
    "set an attribute": "os.setxattr(FILE, 'user.canary', b'x')",
    "give a file away": "os.chown(FILE, 1, 1)",
    "change its root": "os.chroot(FOLDER)",
    "change its user": "os.setuid(1)",
    "a namespace": "native(libc.unshare(0x10000000))",
    "io_uring": "call(425, 1, ctypes.create_string_buffer(120))",
    "trace": "native(libc.ptrace(0x4206, CHILD, None, None))",
    "another's memory": "open(f'/proc/{CHILD}/mem', 'rb')",
    "another's pipe": "os.open(f'/proc/{CHILD}/fd/1', os.O_NONBLOCK)",
    "take another's descriptor": "call(438, call(434, CHILD, 0), 0, 0)",
}
PLAIN = READS | CHANGES | SOCKETS | PROCESSES | UP_TO_THE_HOST
PROBES = PLAIN | {
    "read through NumPy": "import numpy; numpy.fromfile(FILE, 'u1')",
    "read through pandas": "import pandas; pandas.read_table(FILE)",
    "read through Arrow": "import pyarrow; pyarrow.OSFile(FILE).read()",
    "write through Arrow": "import pyarrow; pyarrow.OSFile(FILE, 'w')",
}
REFUSALS = ("PermissionError", "RuntimeError(\"can't start new", "ValueError('not allowed")
MODULES = (ctypes, fcntl, mmap, os, resource, signal, socket, struct, subprocess, threading)

libc = ctypes.CDLL(None, use_errno=True)


def native(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "refused")
    return result


def call(*arguments):
    """By a number that x86-64 and arm64 share."""
    return native(libc.syscall(*(ctypes.c_long(a) if type(a) is int else a for a in arguments)))


def become(user, group):
    if user != os.getuid():
        os.setgroups([])
        os.setgid(group)
        os.setuid(user)
        native(libc.prctl(4, 1, 0, 0, 0))  # dumpable again, as one that the user started is


def attempt(number, probe, names):
    """Each has a folder of its own, so that one that works spoils no other."""
    folder = f"{names['ROOT']}/{number}"
    given = {module.__name__: module for module in MODULES} | names
    given |= {"libc": libc, "native": native, "call": call}
    try:
        exec(probe, given | {"FOLDER": folder, "FILE": f"{folder}/secret"})
    except Exception as error:
        return "refused" if repr(error).startswith(REFUSALS) else repr(error)
    return "worked"


def run(request, files):
    probes = enumerate(request["probes"].items())
    return {name: attempt(number, probe, request["names"]) for number, (name, probe) in probes}


def control(user, group, request):
    become(user, group)
    verdicts = {}
    for number, (name, probe) in enumerate(request["probes"].items()):
        if name in PLAIN:
            child = os.fork() or os._exit(attempt(number, probe, request["names"]) != "worked")
            verdicts[name] = "failed" if os.waitpid(child, 0)[1] else "worked"
        else:  # these come last, and share their imports
            verdicts[name] = attempt(number, probe, request["names"])
    return verdicts


if globals().get("__name__") == "__main__":
    print(json.dumps(control(*json.load(sys.stdin))))
