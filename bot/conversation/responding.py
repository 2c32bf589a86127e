"""What a message leads to: its files are taken in, and then it is obeyed or answered."""

import asyncio
from dataclasses import replace
from pathlib import Path

from analysis.results import EARLIER, Dataset, Note, Problem, current
from bot.conversation import access, adapting, unread
from bot.conversation.corrections import correction_in
from bot.conversation.files import described, example, take_in
from bot.conversation.message import Message
from bot.conversation.orders import Orders
from bot.conversation.questions import Asking
from bot.conversation.repeating import Repeating
from bot.conversation.rereading import read_again
from cards.reply import Reply


async def respond(message: Message, orders: Orders, asking: Asking, max_files: int) -> None:
    conversation, reply = orders.conversation, orders.reply
    if message.epoch not in (None, conversation.epoch):
        raise Problem("old_button")
    if message.decision:
        return await _decide(message, orders, asking)
    if reply.command == "forget":
        conversation.forget(each.ref for each in message.attachments)
        return reply.said.append(Note.of("was_forgotten"))
    if may_run_code(message, reply) or message.attachments or correction_in(reply.command):
        await _fetch(message, orders)
    if message.act == "adapt":
        return await adapting.ask(message, orders, asking)
    if message.act == "keep":
        return await asyncio.to_thread(adapting.keep, orders)
    new = await _take_in(message, asking, max_files)
    orders.store.publish_early(conversation)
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


def may_run_code(message: Message, reply: Reply) -> bool:
    is_press = message.decision or message.act == "adapt"
    return bool(is_press or reply.question or reply.command.startswith("run "))


async def _fetch(message: Message, orders: Orders) -> None:
    """A file that is lost stops the turn, unless it has just been attached again."""
    conversation, reply = orders.conversation, orders.reply
    originals = bool(message.attachments) or not reply.question
    again = {each.name for each in message.attachments if isinstance(each.content, Path)}
    try:
        lost = await asyncio.to_thread(orders.store.fetch, conversation, originals=originals)
        if still := [each for each in lost if each.name.removesuffix(EARLIER) not in again]:
            raise Problem("file_lost", file=still[-1].name)
    except Problem:
        unread.missed(message.attachments, conversation)
        raise
    gone = {each.path for each in lost}
    conversation.datasets[:] = [x for x in conversation.datasets if x.path not in gone]


async def _take_in(message: Message, asking: Asking, max_files: int) -> list[Dataset]:
    """The files to show: those that are new, and one that was corrected."""
    conversation, reply, progress = asking.conversation, asking.reply, asking.progress
    if message.act == "again" and message.about:  # the failed message's files have come along
        unread.drop_doubt(conversation)
    if reply.command == "reset":  # now, so that a file which comes with it can still be missed
        conversation.options.unread.clear()
    attachments = access.worth_telling(message, conversation.options, reply)
    if reply.command == "example" and all(isinstance(x.content, Note) for x in attachments):
        attachments += example(conversation, reply)
    new = await take_in(attachments, conversation, reply, asking.runner, max_files, progress)
    if (correction := correction_in(reply.command)) and not reply.problems:
        progress(Note.of("step_reading_again"))
        new += await read_again(correction, conversation, reply, asking.runner)
    return current(new)


async def _decide(message: Message, orders: Orders, asking: Asking) -> None:
    if not (asked := asking.settle(message)):
        return
    await _fetch(message, orders)  # only now can a failure offer the question again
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
