"""What the queue does with a Teams activity when its turn has come."""

import asyncio
import logging
from dataclasses import dataclass, replace
from functools import partial

from analysis.meter import stage
from analysis.results import Note, Problem
from bot import metrics
from bot.conversation import approval
from bot.conversation.apologies import after_failure, apology, note_refused
from bot.conversation.core import Core
from bot.conversation.message import ATTACHMENTS, Attachment
from bot.storage import audit, erasing
from bot.storage.cards import Cards
from bot.storage.conversations import digest
from bot.storage.inbox import Entry, Inbox
from bot.storage.patience import patiently
from bot.teams import try_again
from bot.teams.activity import Activity
from bot.teams.delivery import Delivery, Slot
from bot.teams.gate import DROPPED, FLOODING, FOR_RATE, NOT_ALLOWED, REFUSALS, TOO_FAST, UNANSWERED
from bot.teams.intake import Intake
from bot.teams.parts import Rating
from cards.adaptive import working_card
from cards.reply import Reply

log = logging.getLogger(__name__)

LONGEST_COMMENT = 4000


@dataclass(frozen=True)
class Turns:
    core: Core
    inbox: Inbox
    cards: Cards
    arrivals: Intake
    delivery: Delivery

    async def intake(self, entry: Entry) -> None:
        await self.arrivals.take(entry, Activity.model_validate_json(entry.payload or ""))

    async def answer(self, entry: Entry) -> str:
        activity = Activity.model_validate_json(entry.payload or "")
        if entry.refusal in FOR_RATE:  # first, as a clash with another save starts the turn anew
            await patiently(note_refused, self.core.store, activity.message([]))
        if activity.is_removal:
            left = activity.place_key, activity.team_left, entry.position
            event = _event("removed", entry, activity)
            await patiently(erasing.remove_app, self.core.store, *left, event)
        elif entry.refusal in UNANSWERED or (entry.refusal and activity.rating):
            return DROPPED
        elif activity.is_install:
            await self._greet(entry, activity)
        elif activity.rating:
            await asyncio.to_thread(self._rate, entry, activity, activity.rating)
        else:
            return await self._reply(entry, activity)
        return "event"

    async def _greet(self, entry: Entry, activity: Activity) -> None:
        conversation = await asyncio.to_thread(self.core.store.load, activity.conversation_key)
        is_alone = activity.conversation.conversation_type == "personal"
        said = [Note.of("greeting"), Note.of("greeting_personal" if is_alone else "greeting_team")]
        reply = Reply(said=said, offers=["example", "help"], language=activity.language)
        reply.epoch = conversation.epoch
        if entry.refusal == NOT_ALLOWED:
            reply.said, reply.offers = [Note.of(NOT_ALLOWED)], []
        await self.delivery.deliver(self.arrivals.slot(entry, activity), reply)

    def _rate(self, entry: Entry, activity: Activity, rating: Rating) -> None:
        audit.record(self.core.store.engine, _event("rated", entry, activity))
        who = entry.conversation, activity.reply_to_id, activity.sender.id
        self.cards.rate(*who, rating.reaction, rating.comment[:LONGEST_COMMENT])
        metrics.FEEDBACK.labels(rating.reaction).inc()

    async def _reply(self, entry: Entry, activity: Activity) -> str:
        slot = self.arrivals.slot(entry, activity)
        if entry.refusal in REFUSALS:
            await patiently(audit.record, self.inbox.engine, _event("refused", entry, activity))
            reply = _refusal(activity, entry.refusal)
        else:
            reply = await self._handle(entry, activity, slot)
        try_again.offer(reply, activity)
        if reply.has_problems:
            log.info("Problems: %s", [problem.key for problem in reply.problems])
        with stage("delivery"):
            await self._deliver(entry, slot, reply)
        return "refused" if entry.refusal else reply.status

    async def _handle(self, entry: Entry, activity: Activity, slot: Slot) -> Reply:
        to_repeat = activity.message([])
        try:
            if activity.decision and (asked := await self._take_proposal(entry, activity, slot)):
                to_repeat = replace(to_repeat, decision=None, text=asked)
            if entry.refusal:
                raise Problem(entry.refusal)
            files = [] if activity.decision else await self._files(entry)
            return await self.core.handle(activity.message(files))
        except Exception as error:
            return await after_failure(self.core.store, to_repeat, error)

    async def _files(self, entry: Entry) -> list[Attachment]:
        """If intake has failed, nobody knows whether there are any, and so this fails too."""
        files = ATTACHMENTS.validate_json(entry.attachments or "")
        return files and await asyncio.to_thread(self.inbox.at_hand, entry.key, files)

    async def _deliver(self, entry: Entry, slot: Slot, reply: Reply) -> None:
        sending = [self.delivery.deliver(slot, reply)]
        if reply.again == entry.key:  # side by side: the database may be what has failed
            sending.append(patiently(self.inbox.update, entry.key, failed=entry.payload))
        await asyncio.gather(*sending)
        if slot.card and reply.is_by_model:
            await patiently(self.cards.note, entry.conversation, slot.card, entry.key)
        for key in reply.followed_by:
            if step := await patiently(self.core.store.reply_to, key):
                card = await patiently(self.cards.showing, entry.conversation, key)
                note = partial(self.cards.note, entry.conversation, message=key)
                await self.delivery.deliver(replace(slot, card=card, remember=note), step)

    async def _take_proposal(self, entry: Entry, activity: Activity, slot: Slot) -> str:
        """The outcome of a decision replaces the card that asked for it. Returns the question.

        That card is known from our own records: a press could name any other.
        """
        conversation, persona = await asyncio.to_thread(self.core.open, entry.conversation)
        try:
            asked = approval.decided_by(activity.message([]), conversation)
        except Problem:
            return ""
        if card := await asyncio.to_thread(self.cards.showing, entry.conversation, asked.id):
            await asyncio.to_thread(slot.remember, card)
            line = persona.lines(activity.language).working
            slot.card = card
            slot.working = partial(
                working_card, asked.question, asked.sender, line, activity.language
            )
            await self.delivery.show_working(slot)
        return asked.question


def _refusal(activity: Activity, why: str) -> Reply:
    reply = apology(activity.message([]), TOO_FAST if why == FLOODING else why)
    if why == FLOODING:
        reply.said.append(Note.of(FLOODING))
    return reply


def _event(action: str, entry: Entry, activity: Activity) -> audit.Event:
    who = entry.person, digest(activity.sender.id)
    return audit.Event(action, entry.conversation, *who, turn=entry.key)
