"""The terminal's one conversation: send what is typed, and see each reply through."""

import asyncio
import sys
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from analysis.results import Note, Problem
from bot import exports, wiring
from bot.conversation.clock import zone_name
from bot.conversation.core import Core
from bot.conversation.message import Attachment, Decision, Message
from bot.terminal import console
from bot.terminal.console import Keyboard, Printer
from cards import terminal as layout
from cards.reply import Proposal, Reply
from cards.wording import LANGUAGES, catalogue, spoken

CONVERSATION = "terminal"


@dataclass(frozen=True)
class Session:
    core: Core
    keyboard: Keyboard
    printer: Printer

    async def show(self, text: str) -> bool:
        """False if any of its replies is a failure."""
        reply = await self.send(text)
        shown = [self.printer.show(each) for each in [reply, *reply.more.values()]]
        return all(shown)

    async def send(self, text: str, attachments: Sequence[Attachment] = ()) -> Reply:
        reply = await self._handle(_message(text, attachments))
        while reply.proposal:
            calls_so_far = reply.model_calls
            reply = await self._handle(await self._decide(reply.proposal))
            reply.model_calls += calls_so_far
        for name in reply.downloads:
            await self._save(reply, name)
        if reply.command == "upload":
            reply.said.append(Note.of("upload_in_terminal"))
        return reply

    async def _decide(self, proposal: Proposal) -> Message:
        """What a press of one of its buttons would send."""
        print(layout.proposal_text(proposal), file=sys.stderr)
        words = await self.keyboard.line() or ""
        decision = _decision(words)
        if decision == "change" and not self.keyboard.has_person:
            self.keyboard.unread.append(words)  # it was written before the code was seen
            decision = "cancel"
        pressed = _message(words if decision == "change" else "")
        return replace(pressed, decision=decision, about=proposal.id)

    async def _handle(self, message: Message) -> Reply:
        with console.progress() as progress:
            return await self.core.handle(message, progress)

    async def _save(self, reply: Reply, name: str) -> None:
        store, runner = self.core.store, self.core.runner
        try:
            with wiring.scratch() as folder:
                made = await exports.make(
                    store, runner, CONVERSATION, reply.downloads_of, name, folder
                )
                path = await asyncio.to_thread(self.printer.save_download, made.path, name)
        except Problem as problem:
            reply.problems.append(problem.note)
        except OSError as error:
            reply.problems.append(Note.of("download_unsaved", why=str(error)))
        else:
            reply.said.append(Note.of("download_saved", path=str(path)))


def _decision(words: str) -> Decision:
    """Nothing runs without a plain yes."""
    plain = words.strip().rstrip(".!。").casefold()
    if plain in _words_for("typed_run"):
        return "run"
    return "cancel" if not plain or plain in _words_for("typed_cancel") else "change"


def _words_for(key: str) -> list[str]:
    return [word for language in LANGUAGES for word in catalogue(language)[key].split("|")]


def _message(text: str, attachments: Sequence[Attachment] = ()) -> Message:
    now, key = datetime.now().astimezone(), uuid.uuid4().hex
    said = Message(key, CONVERSATION, "", now.date(), text.strip(), tuple(attachments))
    return replace(said, zone=zone_name("", now), language=spoken())
