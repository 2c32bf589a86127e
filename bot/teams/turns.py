"""What the queue does with a Teams activity: intake at once, and the answer in its turn."""

import asyncio
import logging
import time
from dataclasses import dataclass

from analysis.results import Note, Problem
from bot.conversation import approval
from bot.conversation.commands import command_in
from bot.conversation.core import Core, apology
from bot.conversation.message import ATTACHMENTS
from bot.storage import shared
from bot.storage.cards import Cards
from bot.storage.conversations import Conversation
from bot.storage.inbox import Entry, Inbox
from bot.teams.activity import Activity
from bot.teams.attachments import Attachments
from bot.teams.delivery import Delivery
from cards.adaptive import working_card
from cards.reply import Reply

log = logging.getLogger(__name__)

LONGEST_COMMENT = 4000


@dataclass(frozen=True)
class Turns:
    core: Core
    inbox: Inbox
    cards: Cards
    attachments: Attachments
    delivery: Delivery

    async def intake(self, entry: Entry) -> None:
        """Show that the message arrived, and fetch its files before their addresses expire."""
        activity = Activity.model_validate_json(entry.payload or "")
        if activity.type != "message" or activity.decision:
            return
        conversation, persona = await asyncio.to_thread(self.core.open, entry.conversation)
        line = persona.lines(activity.language).working
        showing = asyncio.create_task(self._show_working(entry, activity, line))
        try:
            await self._fetch(entry, activity, conversation)
        finally:
            await showing

    async def answer(self, entry: Entry) -> None:
        activity = Activity.model_validate_json(entry.payload or "")
        if activity.is_install:
            await self._greet(activity)
        elif activity.is_removal:
            left = activity.place_key, activity.team_left
            await asyncio.to_thread(shared.clear, self.core.store.engine, *left)
        elif rating := activity.rating:
            who = entry.conversation, activity.reply_to_id, activity.sender.id
            said = rating.reaction, rating.comment[:LONGEST_COMMENT]
            await asyncio.to_thread(self.cards.rate, *who, *said)
        else:
            await self._reply(entry, activity)

    async def _greet(self, activity: Activity) -> None:
        conversation = await asyncio.to_thread(self.core.store.load, activity.conversation_key)
        is_alone = activity.conversation.conversation_type == "personal"
        said = [Note.of("greeting"), Note.of("greeting_personal" if is_alone else "greeting_team")]
        reply = Reply(said=said, offers=["example", "help"], language=activity.language)
        reply.epoch = conversation.epoch
        await self.delivery.deliver(activity, None, reply)

    async def _reply(self, entry: Entry, activity: Activity) -> None:
        card = entry.placeholder
        try:
            if activity.decision and not card:
                card = await self._take_over_proposal(entry, activity)
            attachments = "[]" if activity.decision else entry.attachments or ""
            reply = await self.core.handle(activity.message(ATTACHMENTS.validate_json(attachments)))
        except Exception:
            log.exception("Message %s could not be handled", entry.key)
            reply = apology(activity.message([]))
        await self._deliver(activity, card, entry.key, reply)
        for key in reply.followed_by:
            if step := await asyncio.to_thread(self.core.store.reply_to, key):
                await self._deliver(activity, None, key, step)
        log.info(
            "Message %s: %s %s, %d model calls, %.2f s",
            entry.key,
            reply.status,
            [problem.key for problem in reply.problems],
            reply.model_calls,
            time.time() - entry.received,
        )

    async def _deliver(self, activity: Activity, card: str | None, key: str, reply: Reply) -> None:
        if (card := await self.delivery.deliver(activity, card, reply)) and reply.is_by_model:
            await asyncio.to_thread(self.cards.note, activity.conversation_key, card, key)

    async def _take_over_proposal(self, entry: Entry, activity: Activity) -> str | None:
        """The outcome of a decision replaces the card that asked for it.

        That card is known from our own records: a press could name any other.
        """
        conversation, persona = await asyncio.to_thread(self.core.open, entry.conversation)
        try:
            asked = approval.decided_by(activity.message([]), conversation)
        except Problem:
            return None
        if card := await asyncio.to_thread(self.cards.showing, entry.conversation, asked.id):
            await asyncio.to_thread(self.inbox.update, entry.key, placeholder=card)
            line = persona.lines(activity.language).working
            working = working_card(asked.question, asked.sender, line, activity.language)
            await self.delivery.show(activity, card, working)
        return card

    async def _show_working(self, entry: Entry, activity: Activity, line: str) -> None:
        if entry.placeholder:
            return
        question = "" if command_in(activity.words) else activity.words
        card = working_card(question, activity.sender.name, line, activity.language)
        if posted := await self.delivery.show(activity, None, card):
            await asyncio.to_thread(self.inbox.update, entry.key, placeholder=posted)

    async def _fetch(self, entry: Entry, activity: Activity, conversation: Conversation) -> None:
        if entry.attachments:
            return
        folder = self.inbox.downloads(entry.key)
        stored = ATTACHMENTS.dump_json(await self.attachments.fetch(activity, conversation, folder))
        await asyncio.to_thread(self.inbox.update, entry.key, attachments=stored.decode())
