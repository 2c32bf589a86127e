"""The browser's one conversation: run its turns, and tell each open page what has changed."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from analysis.results import Note, Problem, current
from bot.conversation.apologies import after_failure
from bot.conversation.core import Core, blank_reply
from bot.conversation.message import Attachment, Message
from bot.storage.inbox import Entry, Inbox
from cards import html

CONVERSATION = "web:local"
MESSAGE = TypeAdapter(Message)

View = dict[str, Any]
Shown = dict[str, bool]
"""The replies that a page has been sent, and whether each asks for approval."""


class Chat:
    def __init__(self, core: Core, inbox: Inbox) -> None:
        self.core, self.inbox = core, inbox
        self._steps: dict[str, Note] = {}
        self._change = asyncio.Event()

    async def intake(self, entry: Entry) -> None:
        """Its files came with it."""

    async def answer(self, entry: Entry) -> str:
        message = MESSAGE.validate_json(entry.payload or "")
        try:
            if entry.refusal:
                raise Problem(entry.refusal)
            message = await asyncio.to_thread(self._with_files, message)
            return (await self.core.handle(message, partial(self._step, entry.key))).status
        except Exception as error:
            return (await after_failure(self.core.store, message, error)).status
        finally:
            self._steps.pop(entry.key, None)
            self.changed()

    def changed(self) -> None:
        self._change.set()
        self._change = asyncio.Event()

    async def views(self) -> AsyncIterator[View]:
        """The conversation now, and after each change. A reply's HTML comes only once."""
        shown: Shown = {}
        while True:
            change = self._change
            view, shown = await asyncio.to_thread(self._view, shown, dict(self._steps))
            yield view
            await change.wait()

    def _with_files(self, message: Message) -> Message:
        attachments = tuple(self.inbox.at_hand(message.id, message.attachments))
        return self._behind_unread_file(replace(message, attachments=attachments))

    def _behind_unread_file(self, message: Message) -> Message:
        """Here a file goes ahead of its question, which must not be answered from an older one."""
        reply = blank_reply(message)
        reads_files = reply.question or reply.command.startswith("run ")
        is_typed_question = reads_files and message.epoch is None
        if not (is_typed_question and (answered := self.core.store.history(CONVERSATION))):
            return message
        last = self.core.store.reply_to(answered[-1])
        if not (last and any("file" in problem.params for problem in last.problems)):
            return message
        unread = Attachment(ref=message.id, name="", content=Note.of("file_unread"))
        return replace(message, attachments=(*message.attachments, unread))

    def _step(self, key: str, step: Note) -> None:
        self._steps[key] = step
        self.changed()

    def _view(self, shown: Shown, steps: dict[str, Note]) -> tuple[View, Shown]:
        store = self.core.store
        # In this order, a turn that ends meanwhile is in both lists rather than in neither.
        entries, answered = self.inbox.unfinished(), store.history(CONVERSATION)
        conversation = store.load(CONVERSATION)
        # A reset may just have deleted one.
        new = {
            key: reply for key in answered if key not in shown and (reply := store.reply_to(key))
        }
        shown = shown | {key: bool(reply.proposal) for key, reply in new.items()}
        waiting = {each.id for each in conversation.waiting}
        turns = {
            key: html.turn(new[key], message=key) if key in new else None
            for key in answered
            if key in waiting or not shown.get(key)  # a decision's reply takes its proposal's place
        }
        for entry in entries:
            if entry.conversation == CONVERSATION and entry.key not in answered:
                asked = blank_reply(MESSAGE.validate_json(entry.payload or ""))
                turns[entry.key] = html.turn(asked, steps.get(entry.key, Note.of("step_waiting")))
        files = [each.name for each in current(conversation.datasets)]
        return {"turns": list(turns.items()), "files": files}, shown
