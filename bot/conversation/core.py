"""One turn: a Message comes in, the conversation changes, and a Reply goes out."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from analysis.model import Model
from analysis.results import EARLIER, Dataset, Note, Problem, Progress, current, unwatched
from analysis.runner import Runner
from bot.conversation import access, accounts, adapting
from bot.conversation.accounts import UNLIMITED, Budget
from bot.conversation.commands import command_in
from bot.conversation.corrections import correction_in
from bot.conversation.failures import cause_of
from bot.conversation.files import described, example, take_in
from bot.conversation.message import Message
from bot.conversation.orders import Orders
from bot.conversation.questions import Asking
from bot.conversation.repeating import Repeating
from bot.conversation.rereading import read_again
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

    def _save_apology(self, message: Message, reply: Reply) -> None:
        """So that whatever deletes a conversation finds this one, and any file that is left."""
        conversation = self.store.load(message.conversation)
        conversation.team = message.team or conversation.team
        happened = accounts.events(message, reply, conversation.seen, conversation)
        self.store.commit(conversation, {message.id: reply.model_dump_json()}, happened)

    async def _handle(self, message: Message, progress: Progress) -> Reply:
        if earlier := await asyncio.to_thread(self.store.reply_to, message.id):
            return earlier
        orders, asking = await asyncio.to_thread(self._prepare, message, progress)
        try:
            await self._see_through(message, orders, asking)
        except Exception:
            with suppress(Problem, *OUTAGE):  # then the next turn finds them spare
                await asyncio.to_thread(self.store.discard, orders.conversation)
            raise
        return orders.reply

    async def _see_through(self, message: Message, orders: Orders, asking: Asking) -> None:
        conversation, reply = orders.conversation, orders.reply
        had = set(conversation.seen)
        try:
            with speaking(ENGLISH):  # what is worded here is for the model
                await self._respond(message, orders, asking)
        except Problem as problem:
            reply.problems.append(problem.note)
        if reply.is_by_model and self.model.is_local:
            reply.notes.insert(0, Note.of("from_local_model", name=self.model.name))
        access.offer_upload(conversation, reply)
        for each in [reply, *reply.more.values()]:
            each.epoch = conversation.epoch
        happened = accounts.events(message, reply, had, conversation)
        # Waiting here costs less than asking the model again.
        save = through_outages(asyncio.to_thread)
        await save(self.store.save, conversation, message.id, reply, happened)

    def open(self, key: str) -> tuple[Conversation, Persona]:
        """It blocks."""
        conversation = self.store.load(key)
        return conversation, self.cast.choose(conversation.options.persona)[1]

    def _prepare(self, message: Message, progress: Progress) -> tuple[Orders, Asking]:
        (conversation, persona), reply = self.open(message.conversation), blank_reply(message)
        conversation.team = message.team or conversation.team
        rules = self.cast, self.max_turns, self.requires_approval
        orders = Orders(self.store, *rules, message, conversation, reply)
        orders.recognise()
        approves = self.requires_approval or conversation.options.approve
        means = self.runner, self.model, self.max_turns, approves, persona
        terms = [each.name for each in orders.terms.all()]
        spent = self.budget.spent(self.store.engine)
        return orders, Asking(*means, spent, terms, conversation, reply, progress)

    async def _respond(self, message: Message, orders: Orders, asking: Asking) -> None:
        conversation, reply = orders.conversation, orders.reply
        if message.epoch not in (None, conversation.epoch):
            raise Problem("old_button")
        if _needs_tables(message, reply):
            await self._fetch(message, conversation, reply)
        if message.decision:
            return await _decide(message, orders, asking)
        if message.act == "adapt":
            return await adapting.ask(message, orders, asking)
        if message.act == "keep":
            return await asyncio.to_thread(adapting.keep, orders)
        if reply.command == "forget":
            conversation.forget(each.ref for each in message.attachments)
            return reply.said.append(Note.of("was_forgotten"))
        new = await self._take_in(message, conversation, reply, asking.progress)
        reply.files = described(new)
        if reply.command.startswith("run "):
            return await _repeat(message, orders, asking, new)
        if reply.question:
            await asking.ask(message)
        else:
            asking.read_ahead(new)
            await asyncio.to_thread(orders.obey)
        if new:
            await asyncio.to_thread(orders.offer_analyses, new)

    async def _fetch(self, message: Message, conversation: Conversation, reply: Reply) -> None:
        originals = bool(message.attachments) or not reply.question
        lost = await asyncio.to_thread(self.store.fetch, conversation, originals=originals)
        again = {each.name for each in message.attachments if isinstance(each.content, Path)}
        gone = {each.path for each in lost if each.name.removesuffix(EARLIER) in again}
        if still := [each for each in lost if each.path not in gone]:
            raise Problem("file_lost", file=still[-1].name)
        conversation.datasets[:] = [x for x in conversation.datasets if x.path not in gone]

    async def _take_in(
        self, message: Message, conversation: Conversation, reply: Reply, progress: Progress
    ) -> list[Dataset]:
        """The files to show: those that are new, and one that was corrected."""
        attachments = access.worth_telling(message, conversation.options, reply)
        if reply.command == "example" and all(isinstance(x.content, Note) for x in attachments):
            attachments += example(conversation, reply)
        new = await take_in(attachments, conversation, reply, self.runner, self.max_files, progress)
        if (correction := correction_in(reply.command)) and not reply.problems:
            progress(Note.of("step_reading_again"))
            new += await read_again(correction, conversation, reply, self.runner)
        return current(new)


def _needs_tables(message: Message, reply: Reply) -> bool:
    if reply.command == "forget":
        return False
    runs = reply.question or message.decision or reply.command.startswith("run ")
    return bool(runs or message.attachments or correction_in(reply.command))


async def _decide(message: Message, orders: Orders, asking: Asking) -> None:
    if not (asked := asking.settle(message)):
        return
    if not asked.saved:
        await asking.resume(asked)
    elif analysis := await asyncio.to_thread(orders.analyses.with_id, asked.saved):
        await Repeating(asking, orders.analyses, asked).run(analysis, [], is_approved=True)
    else:
        raise Problem("analysis_changed")


async def _repeat(message: Message, orders: Orders, asking: Asking, new: list[Dataset]) -> None:
    name, reply = orders.reply.command.removeprefix("run "), orders.reply
    if not (analysis := await asyncio.to_thread(orders.analysis_in, name)):
        reply.problems.append(Note.of("no_such_analysis", name=name))
        await asyncio.to_thread(orders.obey)
    elif not reply.problems:  # or an older file would stand in for one that could not be read
        reply.asker, reply.ideas = message.sender, []
        new = new or [
            x for x in current(orders.conversation.datasets) if name.endswith(f" {x.name}")
        ]
        asked = asking.question_of(replace(message, text=reply.command))
        await Repeating(asking, orders.analyses, asked).run(analysis, new, is_approved=False)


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
