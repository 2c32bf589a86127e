"""Turn what the page posts into a Message: a multipart body of one JSON part, then each file."""

from collections.abc import AsyncIterator
from datetime import date
from pathlib import Path

from aiohttp import BodyPartReader, MultipartReader, web
from aiohttp.http import HttpProcessingError

from analysis.data import Data
from analysis.results import Note, Problem
from analysis.runner import check_size
from analysis.sandbox.client import MB
from bot.conversation.clock import zone_name
from bot.conversation.message import Attachment, Message, file_name
from bot.storage.spool import spool
from bot.web.chat import CONVERSATION
from cards.wording import say


class Announced(Data):
    """The page sends no bytes for a file whose size is past the limit."""

    name: str
    size: int


class Posted(Data):
    day: date
    zone: str = ""
    text: str = ""
    epoch: int | None = None
    files: list[Announced] = []


async def read(request: web.Request, key: str, folder: Path, limit_mb: int) -> Message:
    try:
        if request.content_type != "multipart/form-data":
            raise ValueError("not multipart")
        parts, attachments = await request.multipart(), []
        posted = Posted.model_validate_json(await (await _next(parts)).read())
        for number, file in enumerate(posted.files):
            content = await _save(await _next(parts), file, folder / str(number), limit_mb)
            name = file_name(file.name)
            attachments.append(Attachment(ref=f"{key}-{number}", name=name, content=content))
    except (ValueError, ConnectionError, HttpProcessingError):
        raise web.HTTPBadRequest(text="This is not a whole chat message.") from None
    except OSError as error:
        raise web.HTTPInsufficientStorage(text=say("system_refused", why=str(error))) from None
    text, zone = posted.text.strip(), zone_name(posted.zone)
    return Message(key, CONVERSATION, "", posted.day, text, tuple(attachments), posted.epoch, zone)


async def _next(parts: MultipartReader) -> BodyPartReader:
    if not isinstance(part := await parts.next(), BodyPartReader):
        raise ValueError("a part is missing")
    return part


async def _save(part: BodyPartReader, file: Announced, to: Path, limit_mb: int) -> Path | Note:
    try:
        check_size(file.size, limit_mb)
        size = await spool(_chunks(part), to, limit_mb)
    except Problem as problem:
        return problem.note
    if size != file.size:  # half a CSV file would read as a whole one
        raise ValueError("the file was cut short")
    return to


async def _chunks(part: BodyPartReader) -> AsyncIterator[bytes]:
    while not part.at_eof():
        yield await part.read_chunk(MB)
