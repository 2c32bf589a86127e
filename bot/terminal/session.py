"""The terminal's one conversation: send what is typed, and see each reply through."""

import asyncio
import sys
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from analysis.results import Note, Problem
from bot import exports, wiring
from bot.conversation.clock import zone_name
from bot.conversation.message import Attachment, Decision, Message
from bot.terminal import console
from bot.terminal.console import Keyboard, Printer
from cards import terminal as layout
from cards.reply import Reply
from cards.wording import LANGUAGES, catalogue, spoken

if TYPE_CHECKING:
    from bot.conversation.core import Core

CONVERSATION = "terminal"


@dataclass(frozen=True)
class Session:
    core: "Core"
    keyboard: Keyboard
    printer: Printer

    async def show(self, text: str) -> bool:
        """False if any of its replies is a failure."""
        reply = await self.send(text)
        shown = [self.printer.show(each) for each in [reply, *reply.more.values()]]
        return all(shown)

    async def send(self, text: str, attachments: Sequence[Attachment] = ()) -> Reply:
        reply = await self._handle(_message(text, attachments))
        while proposal := reply.proposal:
            print(layout.proposal_text(proposal), file=sys.stderr)
            words, calls = await self.keyboard.line(), reply.model_calls
            decision = _decision(words)
            if words and decision == "change" and not self.keyboard.has_person:
                self.keyboard.unread.append(words)  # it was written before the code was seen
                decision = "cancel"
            pressed = _message(words or "" if decision == "change" else "")
            reply = await self._handle(replace(pressed, decision=decision, about=proposal.id))
            reply.model_calls += calls
        for name in reply.downloads:
            await self._save(reply, name)
        reply.said += [Note.of("upload_in_terminal")] if reply.command == "upload" else []
        return reply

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
                path = await asyncio.to_thread(self.printer.keep, made.path, name)
        except Problem as problem:
            reply.problems.append(problem.note)
        except OSError as error:
            reply.problems.append(Note.of("download_unsaved", why=str(error)))
        else:
            reply.said.append(Note.of("download_saved", path=str(path)))


def _decision(words: str | None) -> Decision:
    """Nothing runs without a plain yes."""
    plain = (words or "").strip().rstrip(".!。").casefold()
    if plain in _words_for("typed_run"):
        return "run"
    return "cancel" if not plain or plain in _words_for("typed_cancel") else "change"


def _words_for(key: str) -> list[str]:
    return [word for language in LANGUAGES for word in catalogue(language)[key].split("|")]


def _message(text: str, attachments: Sequence[Attachment] = ()) -> Message:
    now, key = datetime.now().astimezone(), uuid.uuid4().hex
    said = Message(key, CONVERSATION, "", now.date(), text.strip(), tuple(attachments))
    return replace(said, zone=zone_name("", now), language=spoken())
