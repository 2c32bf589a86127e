"""Read the multipart bodies that the browser chat and the upload page post."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from aiohttp import BodyPartReader, MultipartReader, web
from aiohttp.http import HttpProcessingError

from analysis.data import Data
from analysis.results import Note, Problem
from analysis.runner import check_size
from analysis.sandbox.client import MB
from bot.conversation.clock import zone_name
from bot.conversation.message import Attachment, Decision, Message, file_name
from bot.storage.spool import spool
from bot.web.chat import CONVERSATION
from cards.reply import ActKind
from cards.wording import say, spoken


class Announced(Data):
    """The page sends no bytes for a file whose size is past the limit."""

    name: str
    size: int


class Posted(Data):
    day: date
    zone: str = ""
    text: str = ""
    epoch: int | None = None
    decision: Decision | None = None
    about: str = ""
    act: ActKind = ""
    ticks: dict[str, bool] = {}
    boxes: dict[str, str] = {}
    files: list[Announced] = []


async def read(request: web.Request, key: str, folder: Path, limit_mb: int) -> Message:
    """From the chat: one JSON part, then each file."""
    try:
        parts, attachments = await _parts(request), []
        posted = Posted.model_validate_json(await (await _next(parts)).read())
        for number, file in enumerate(posted.files):
            content = await _save(await _next(parts), file, folder / str(number), limit_mb)
            name = file_name(file.name)
            attachments.append(Attachment(ref=f"{key}-{number}", name=name, content=content))
    except (ValueError, ConnectionError, HttpProcessingError):
        raise web.HTTPBadRequest(text="This is not a whole chat message.") from None
    except OSError as error:
        raise web.HTTPInsufficientStorage(text=say("system_refused", why=str(error))) from None
    said = Message(key, CONVERSATION, "", posted.day, posted.text.strip(), tuple(attachments))
    pressed = posted.model_dump(exclude={"day", "zone", "text", "files"})
    return replace(said, zone=zone_name(posted.zone), language=spoken(), **pressed)


@dataclass(frozen=True)
class Limits:
    files: int
    file_mb: int


@dataclass
class Form:
    """From the upload page, which has no script. It is taken whole or not at all."""

    question: str
    attachments: list[Attachment] = field(default_factory=list)

    async def read(self, request: web.Request, folder: Path, limits: Limits) -> None:
        try:
            parts = await _parts(request)
            while isinstance(part := await parts.next(), BodyPartReader):
                if part.name == "question":
                    self.question = (await part.read()).decode().replace("\r\n", "\n")
                elif part.filename:
                    await self._add(part, file_name(part.filename), folder, limits)
            if part:
                raise ValueError("parts within parts")
        except (ValueError, ConnectionError, HttpProcessingError):
            raise Problem("upload_broken") from None
        except OSError as error:
            raise Problem("upload_unstored") from error
        if not self.attachments:
            raise Problem("upload_empty")

    async def _add(self, part: BodyPartReader, name: str, folder: Path, limits: Limits) -> None:
        if len(self.attachments) == limits.files:
            raise Problem("upload_too_many", limit=limits.files)
        ref = f"{folder.name}-{len(self.attachments)}"
        try:
            await spool(_chunks(part), folder / ref, limits.file_mb)
        except Problem as problem:
            raise Problem.of(problem.note.about(name)) from None
        self.attachments.append(Attachment(ref=ref, name=name, content=folder / ref))


async def _parts(request: web.Request) -> MultipartReader:
    if request.content_type != "multipart/form-data":
        raise ValueError("not multipart")
    return await request.multipart()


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
