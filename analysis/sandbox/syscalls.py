"""The system calls that the sandbox knows, each with its number on x86-64 and on arm64."""

import platform

# Machine name -> its place in the pairs below, and the kernel's AUDIT_ARCH for it.
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

Numbers = dict[str, tuple[int, int | None]]

# Always allowed: memory, clocks, descriptors already held, and looking a path up, which
# matplotlib does for fonts that it has already opened.
HARMLESS: Numbers = {
    "brk": (12, 214),
    "mmap": (9, 222),
    "munmap": (11, 215),
    "mremap": (25, 216),
    "mprotect": (10, 226),
    "madvise": (28, 233),
    "read": (0, 63),
    "readv": (19, 65),
    "pread64": (17, 67),
    "write": (1, 64),
    "writev": (20, 66),
    "lseek": (8, 62),
    "close": (3, 57),
    "fstat": (5, 80),
    "newfstatat": (262, 79),
    "stat": (4, None),
    "lstat": (6, None),
    "getcwd": (79, 17),
    "futex": (202, 98),
    "sched_yield": (24, 124),
    "nanosleep": (35, 101),
    "clock_nanosleep": (230, 115),
    "clock_gettime": (228, 113),
    "clock_getres": (229, 114),
    "gettimeofday": (96, 169),
    "getrandom": (318, 278),
    "getpid": (39, 172),
    "gettid": (186, 178),
    "rseq": (334, 293),
    "set_robust_list": (273, 99),
    "rt_sigaction": (13, 134),
    "rt_sigprocmask": (14, 135),
    "rt_sigreturn": (15, 139),
    "restart_syscall": (219, 128),
    "exit": (60, 93),
    "exit_group": (231, 94),
}

# Allowed on conditions, or only used to set the sandbox up.
OTHERS: Numbers = {
    "fcntl": (72, 25),
    "openat": (257, 56),
    "getdents64": (217, 61),
    "capset": (126, 91),
    "prctl": (157, 167),
    "seccomp": (317, 277),
    "landlock_create_ruleset": (444, 444),
    "landlock_add_rule": (445, 445),
    "landlock_restrict_self": (446, 446),
}


def audit_arch() -> int:
    return _machine()[1]


def number(name: str) -> int:
    """The call's number here. One that this machine lacks gets a number that no call has."""
    found = (HARMLESS | OTHERS)[name][_machine()[0]]
    return 0xFFFFFFFF if found is None else found


def _machine() -> tuple[int, int]:
    if platform.machine() not in MACHINES:
        raise OSError(f"{platform.machine()} is not supported; use x86-64 or arm64")
    return MACHINES[platform.machine()]
