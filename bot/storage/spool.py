"""Write a file to disk as it arrives, counting every byte against the limit."""

import asyncio
from collections.abc import AsyncIterable
from pathlib import Path

from analysis.runner import check_size
from bot.storage.files import written_whole


async def spool(chunks: AsyncIterable[bytes], target: Path, limit_mb: int) -> int:
    """Returns the file's size."""
    size = 0
    await asyncio.to_thread(target.parent.mkdir, parents=True, exist_ok=True)
    with (
        written_whole(target, target.parent) as part,
        await asyncio.to_thread(part.open, "wb") as file,
    ):
        async for chunk in chunks:
            size += len(chunk)
            check_size(size, limit_mb)
            await asyncio.to_thread(file.write, chunk)
    return size
