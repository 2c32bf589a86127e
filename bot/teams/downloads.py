"""Stream a file from SharePoint to disk, checking every address and counting every byte."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path

import aiohttp
from yarl import URL

from analysis.results import Problem
from analysis.runner import check_size
from analysis.sandbox.client import MB
from bot.storage.spool import spool
from bot.teams.client import Client, Refused, retries
from bot.teams.wire import UNFIT, is_plain

MOST_REDIRECTS = 5
TIMEOUT = aiohttp.ClientTimeout(total=600, sock_connect=10, sock_read=30)


async def download(
    client: Client, address: str, target: Path, limit_mb: int, *, personal: bool
) -> None:
    try:
        # Re-encoding the address would break its signature.
        url = _allowed(client, URL(address, encoded=True))
        needs_token = personal and _wants_token(url)
        headers = await client.headers(f"https://{url.host}") if needs_token else {}
        async for attempt in retries(also=[500]):
            with attempt:
                await _follow(client, url, headers, target, limit_mb)
    except Refused as refused:
        denied = refused.status in (401, 403)
        raise Problem("download_refused" if denied else "download_failed") from refused
    except ValueError:
        raise Problem("file_elsewhere") from None


def _wants_token(url: URL) -> bool:
    """An address with no signature of its own needs our token, which only OneDrive may see."""
    signed = any(name.lower() == "tempauth" for name in url.query)
    on_onedrive = (url.host or "").endswith("-my.sharepoint.com")
    personal = url.path.startswith("/personal/") and all(map(is_plain, url.parts[1:]))
    return not signed and on_onedrive and personal


def _allowed(client: Client, url: URL) -> URL:
    if UNFIT.search(str(url)) or not client.peers.may_download(url):
        raise Problem("file_elsewhere")
    return url


async def _follow(
    client: Client, url: URL, headers: dict[str, str], target: Path, limit_mb: int
) -> None:
    host = url.host
    try:
        for _ in range(MOST_REDIRECTS):
            sent = headers if url.host == host and _wants_token(url) else {}
            async with client.session.get(
                url, headers=sent, allow_redirects=False, timeout=TIMEOUT
            ) as response:
                if response.status == 200:
                    return await _save(response, target, limit_mb)
                if not (300 <= response.status < 400 and "Location" in response.headers):
                    raise Refused(response.status, response.headers.get("Retry-After", ""))
                url = _allowed(client, url.join(URL(response.headers["Location"], encoded=True)))
    except (aiohttp.ClientError, TimeoutError):
        raise Refused(0) from None
    raise Problem("download_failed")


async def _save(response: aiohttp.ClientResponse, target: Path, limit_mb: int) -> None:
    check_size(response.content_length or 0, limit_mb)
    await spool(_megabytes(response.content), target, limit_mb)


async def _megabytes(stream: aiohttp.StreamReader) -> AsyncIterator[bytes]:
    """Each piece costs a trip to a thread, and the network's own can be a few KB."""
    try:
        while True:
            yield await stream.readexactly(MB)
    except asyncio.IncompleteReadError as end:  # a download that is cut off raises another error
        yield end.partial
