"""Runs a job in a fresh process that the kernel confines. Knows nothing of tables.

A job is a module with three functions:

- `preload(sealed)` runs once, in the fork server. If `sealed`, no file can be opened later.
- `prepare(sealed)` runs in each new process. It is the last chance to start a thread.
- `run(request, files)` runs confined, on a JSON request and open descriptors, and returns JSON.

It may also have `rehearse()`, a generator that warms a waiting process, a step at a time.
"""

import errno

# A worker's first byte. It is sent before the job runs, so no job can pose as a failed set-up.
CONFINED, NOT_CONFINED = b"+", b"-"
# The first byte that it is sent. Any number of hints may come before the order.
ORDER, EXPECT_ONE = b".", b"?"
DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
