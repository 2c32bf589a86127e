"""Runs a job in a fresh process that the kernel confines. Knows nothing of tables.

A job is a module with three functions:

- `preload(sealed)` runs once, in the fork server. If `sealed`, no file can be opened later.
- `prepare()` runs in each new process. It is the last chance to start a thread or open a font.
- `run(request, files)` runs confined, on a JSON request and open descriptors, and returns JSON.
"""

import errno

# A worker's first byte. It is sent before the job runs, so no job can pose as a failed set-up.
CONFINED, NOT_CONFINED = b"+", b"-"
DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
