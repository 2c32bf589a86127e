"""How much memory the sandboxes may take together, where no setting says."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

FOR_THE_REST = 1 << 30  # the bot and its three fork servers
LEAST = 256 << 20


def memory_budget(root: Path = Path("/")) -> int:
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    total = min([machine, *_cgroup_limits(root)])
    return max(LEAST, total - max(FOR_THE_REST, total // 4))


def _cgroup_limits(root: Path) -> Iterator[int]:
    for file in _limit_files(root):
        with suppress(OSError, ValueError):  # there is none at this level, or it says "max"
            yield int(file.read_text())


def _limit_files(root: Path) -> Iterator[Path]:
    """Of this process's group and those above it. A container sees its own group at the top."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controller, name = line.split(":", 2)
            if file := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller):
                group = Path(name.lstrip("/"))
                for level in (group, *group.parents):
                    yield root / "sys/fs/cgroup" / controller / level / file
