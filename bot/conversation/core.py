"""One turn: a Message comes in, the conversation is changed and saved, and a Reply goes out."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import dataclass

from analysis.model import Model
from analysis.prompts import opening
from analysis.results import Note, Problem, Progress, unwatched
from analysis.runner import Runner
from bot.conversation import access, accounts, unread
from bot.conversation.accounts import UNLIMITED, Budget
from bot.conversation.commands import command_in
from bot.conversation.failures import cause_of
from bot.conversation.message import Message
from bot.conversation.orders import Orders
from bot.conversation.questions import Asking
from bot.conversation.responding import may_run_code, respond
from bot.storage.conversation import Conversation
from bot.storage.conversations import Store
from bot.storage.patience import OUTAGE, Superseded, is_disk_full, patiently, through_outages
from cards.reply import Reply
from cards.wording import ENGLISH, speaking
from persona import Cast, Persona

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Core:
    """The caller runs a conversation's messages one at a time."""

    store: Store
    runner: Runner
    model: Model
    cast: Cast
    max_turns: int
    max_files: int
    requires_approval: bool
    budget: Budget = UNLIMITED

    async def handle(self, message: Message, progress: Progress = unwatched) -> Reply:
        """Safe to repeat after a crash: a message changes its conversation only once."""
        return await through_outages(self._handle)(message, progress)

    async def after_failure(self, message: Message, error: Exception) -> Reply:
        """An apology, unless there is a reply after all. Raises what is worth waiting out."""
        if isinstance(error, (Superseded, *OUTAGE)) and not is_disk_full(error):
            raise error
        log.error("The message could not be handled", exc_info=error)
        if stored := await patiently(self.store.reply_to, message.id):
            return stored
        reply = apology(message, cause_of(error))
        with suppress(*OUTAGE):  # on a full disk it can still be sent
            await asyncio.to_thread(self._save_apology, message, reply)
        return reply

    def note_refused(self, key: str) -> None:
        """The message may have had a file, of which the next answer warns. It blocks."""
        if (conversation := self.store.load(key)).datasets:
            unread.add(unread.UNKNOWN, conversation)
            with self.store.engine.begin() as db:
                self.store.write(db, conversation, touched=time.time())

    def _save_apology(self, message: Message, reply: Reply) -> None:
        """So that whatever deletes a conversation finds this one, and any file that is left."""
        conversation = self.store.load(message.conversation)
        conversation.team = message.team or conversation.team
        unread.missed(message.attachments, conversation)
        if not message.attachments and (message.epoch is None or message.is_from_link):
            unread.add(unread.UNKNOWN, conversation)  # the failure may have been in finding them
        happened = accounts.events(message, reply, conversation.seen, conversation)
        self.store.commit(conversation, {message.id: reply.model_dump_json()}, happened)

    async def _handle(self, message: Message, progress: Progress) -> Reply:
        if earlier := await asyncio.to_thread(self.store.reply_to, message.id):
            return earlier
        orders, asking = await asyncio.to_thread(self._prepare, message, progress)
        try:
            await self._see_through(message, orders, asking)
        except Exception:
            with suppress(Problem, *OUTAGE):  # then a later turn finds them spare
                await asyncio.to_thread(self.store.discard, orders.conversation)
            raise
        return orders.reply

    async def _see_through(self, message: Message, orders: Orders, asking: Asking) -> None:
        conversation, reply = orders.conversation, orders.reply
        had = set(conversation.seen)
        try:
            with speaking(ENGLISH):  # what is worded here is for the model
                await respond(message, orders, asking, self.max_files)
        except Problem as problem:
            reply.problems.append(problem.note)
        if reply.is_by_model and self.model.is_local:
            reply.notes.insert(0, Note.of("from_local_model", name=self.model.name))
        unread.warn(conversation, reply)
        access.offer_upload(conversation, reply)
        for each in [reply, *reply.more.values()]:
            each.epoch = conversation.epoch
        happened = accounts.events(message, reply, had, conversation)
        # Waiting here costs less than asking the model again.
        save = through_outages(asyncio.to_thread)
        await save(self.store.save, conversation, message.id, reply, happened)

    def read_ahead(self) -> None:
        """Half of a local model's first prompt is the same for every file."""
        if (model := self.model).is_local:
            voice = self.cast.choose("")[1].voice
            model.read_ahead(
                opening(voice, "", by_example=model.by_example, hides_cells=model.hides_cells)
            )

    def open(self, key: str) -> tuple[Conversation, Persona]:
        """It blocks."""
        conversation = self.store.load(key)
        return conversation, self.cast.choose(conversation.options.persona)[1]

    def _prepare(self, message: Message, progress: Progress) -> tuple[Orders, Asking]:
        conversation, persona = self.open(message.conversation)
        conversation.team = message.team or conversation.team
        reply = blank_reply(message)
        orders = Orders(
            store=self.store,
            cast=self.cast,
            max_turns=self.max_turns,
            requires_approval=self.requires_approval,
            message=message,
            conversation=conversation,
            reply=reply,
        )
        orders.recognise()
        may_ask = may_run_code(message, reply)
        needs_terms = may_ask or self.model.is_local  # which reads its prompt ahead
        return orders, Asking(
            runner=self.runner,
            model=self.model,
            max_turns=self.max_turns,
            needs_approval=self.requires_approval or conversation.options.approve,
            persona=persona,
            spent=self.budget.spent(self.store.engine) if may_ask else None,
            terms=[each.name for each in orders.terms.all()] if needs_terms else [],
            conversation=conversation,
            reply=reply,
            progress=progress,
        )


def blank_reply(message: Message) -> Reply:
    """A reply that so far only says what it is a reply to."""
    attached = [each.name for each in message.attachments if each.name]
    reply = Reply(attached=attached, language=message.language)
    if not message.decision:
        reply.command = "" if message.is_question else command_in(message.text) or ""
        reply.question, reply.asker = ("", "") if reply.command else (message.text, message.sender)
    return reply


def apology(message: Message, key: str = "unexpected") -> Reply:
    """For a message that was not handled at all."""
    reply = blank_reply(message)
    reply.problems.append(Note.of(key, reference=message.id[:8]))
    reply.epoch = None
    return reply
