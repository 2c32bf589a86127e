"""One turn: a Message comes in, the conversation is changed and saved, and a Reply goes out."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from analysis.model import Model
from analysis.prompts import opening
from analysis.results import Note, Problem, Progress, unwatched
from analysis.runner import Runner
from bot.conversation import access, accounts, unread
from bot.conversation.accounts import UNLIMITED, Budget
from bot.conversation.commands import command_in
from bot.conversation.message import Message
from bot.conversation.orders import Orders
from bot.conversation.questions import Asking
from bot.conversation.responding import may_run_code, respond
from bot.storage.conversation import Conversation
from bot.storage.conversations import Store
from bot.storage.patience import OUTAGE, through_outages
from cards.reply import Reply
from cards.wording import ENGLISH, speaking
from persona import Cast, Persona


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

    async def handle(self, message: Message, progress: Progress = unwatched) -> Reply:
        """Safe to repeat after a crash: a message changes its conversation only once."""
        return await through_outages(self._handle)(message, progress)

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


def blank_reply(message: Message) -> Reply:
    """A reply that so far only says what it is a reply to."""
    attached = [each.name for each in message.attachments if each.name]
    reply = Reply(attached=attached, language=message.language)
    if not message.decision:
        reply.command = "" if message.is_question else command_in(message.text) or ""
        reply.question, reply.asker = ("", "") if reply.command else (message.text, message.sender)
    return reply
