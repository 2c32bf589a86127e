"""Write a file to disk as it arrives, counting every byte against the limit."""

import asyncio
import uuid
from collections.abc import AsyncIterable
from pathlib import Path

from analysis.runner import check_size


async def spool(chunks: AsyncIterable[bytes], target: Path, limit_mb: int) -> int:
    """Returns the file's size."""
    part = target.with_name(f"part-{uuid.uuid4().hex}")  # half a file must never be read
    try:
        size = await _write(chunks, part, limit_mb)
        part.replace(target)
        return size
    finally:
        part.unlink(missing_ok=True)


async def _write(chunks: AsyncIterable[bytes], target: Path, limit_mb: int) -> int:
    size = 0
    await asyncio.to_thread(target.parent.mkdir, parents=True, exist_ok=True)
    with await asyncio.to_thread(target.open, "wb") as file:
        async for chunk in chunks:
            size += len(chunk)
            check_size(size, limit_mb)
            await asyncio.to_thread(file.write, chunk)
    return size
