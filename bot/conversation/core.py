"""One turn: a Message comes in, the conversation changes, and a Reply goes out."""

import asyncio
from dataclasses import dataclass, replace

from analysis.model import Model
from analysis.results import Dataset, Note, Problem, Progress, current, unwatched
from analysis.runner import Runner
from bot.conversation import access, adapting
from bot.conversation.commands import command_in
from bot.conversation.corrections import correction_in
from bot.conversation.files import described, example, take_in
from bot.conversation.message import Message
from bot.conversation.orders import Orders
from bot.conversation.questions import Asking
from bot.conversation.repeating import Repeating
from bot.conversation.rereading import read_again
from bot.storage.conversations import Conversation, Store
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

    async def handle(self, message: Message, progress: Progress = unwatched) -> Reply:
        """Safe to repeat after a crash: a message changes its conversation only once."""
        if earlier := await asyncio.to_thread(self.store.reply_to, message.id):
            return earlier
        orders, asking = await asyncio.to_thread(self._prepare, message, progress)
        conversation, reply = orders.conversation, orders.reply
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
        await asyncio.to_thread(self.store.save, conversation, message.id, reply)
        return reply

    def open(self, key: str) -> tuple[Conversation, Persona]:
        """It blocks."""
        conversation = self.store.load(key)
        return conversation, self.cast.choose(conversation.options.persona)[1]

    def _prepare(self, message: Message, progress: Progress) -> tuple[Orders, Asking]:
        (conversation, persona), reply = self.open(message.conversation), blank_reply(message)
        rules = self.cast, self.max_turns, self.requires_approval
        orders = Orders(self.store, *rules, message, conversation, reply)
        orders.recognise()
        approves = self.requires_approval or conversation.options.approve
        means = self.runner, self.model, self.max_turns, approves, persona
        terms = [each.name for each in orders.terms.all()]
        return orders, Asking(*means, terms, conversation, reply, progress)

    async def _respond(self, message: Message, orders: Orders, asking: Asking) -> None:
        conversation, reply = orders.conversation, orders.reply
        if message.epoch not in (None, conversation.epoch):
            raise Problem("old_button")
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


def apology(message: Message) -> Reply:
    """For a failure that nobody foresaw. Its reference leads to the log."""
    reply = blank_reply(message)
    reply.problems.append(Note.of("unexpected", reference=message.id[:8]))
    return reply
