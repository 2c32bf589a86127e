"""Write a file to disk as it arrives, counting every byte against the limit."""

import asyncio
from collections.abc import AsyncIterable
from pathlib import Path

from analysis.runner import check_size


async def spool(chunks: AsyncIterable[bytes], target: Path, limit_mb: int) -> int:
    """Returns the file's size."""
    try:
        return await _write(chunks, target, limit_mb)
    except BaseException:
        target.unlink(missing_ok=True)  # noqa: ASYNC240 (it may be what has filled the disk)
        raise


async def _write(chunks: AsyncIterable[bytes], target: Path, limit_mb: int) -> int:
    size = 0
    await asyncio.to_thread(target.parent.mkdir, parents=True, exist_ok=True)
    with await asyncio.to_thread(target.open, "wb") as file:
        async for chunk in chunks:
            size += len(chunk)
            check_size(size, limit_mb)
            await asyncio.to_thread(file.write, chunk)
    return size
