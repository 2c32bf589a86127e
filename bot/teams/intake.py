"""What is done with a Teams message at once: let it in, show that, and fetch its files."""

import asyncio
from dataclasses import dataclass, field

from analysis.results import Problem
from bot.conversation.commands import command_in
from bot.conversation.core import Core
from bot.conversation.message import ATTACHMENTS, Attachment
from bot.locks import Locks
from bot.storage.conversation import Conversation
from bot.storage.inbox import Entry, Inbox
from bot.storage.patience import patiently
from bot.teams.activity import Activity
from bot.teams.attachments import Attachments
from bot.teams.delivery import Delivery, Slot
from bot.teams.gate import UNANSWERED, Gate
from cards.adaptive import working_card
from cards.elements import Json
from persona import Persona


@dataclass(frozen=True)
class Intake:
    core: Core
    inbox: Inbox
    gate: Gate
    attachments: Attachments
    delivery: Delivery
    _posting: Locks = field(default_factory=Locks)

    async def take(self, entry: Entry, activity: Activity) -> None:
        # The lock keeps a conversation's cards in the order of its messages.
        async with asyncio.TaskGroup() as tasks, self._posting[entry.conversation]:
            if refusal := entry.refusal or await self.gate.refusal(entry, activity):
                await asyncio.to_thread(self.inbox.update, entry.key, refusal=refusal)
            if activity.type != "message" or activity.decision or refusal in UNANSWERED:
                return
            conversation, persona = await asyncio.to_thread(self.core.open, entry.conversation)
            if not (refusal or entry.attachments):
                tasks.create_task(self._fetch(entry, activity, conversation))
            if not entry.placeholder:
                await self.delivery.show_working(self.slot(entry, activity, persona))

    def slot(self, entry: Entry, activity: Activity, persona: Persona | None = None) -> Slot:
        def working() -> Json:
            question = "" if command_in(activity.words) else activity.words
            line = (persona or self.core.cast.choose("")[1]).lines(activity.language).working
            return working_card(question, activity.sender.name, line, activity.language)

        def remember(card: str) -> None:
            self.inbox.update(entry.key, placeholder=card)

        return Slot(activity, entry.placeholder, working, remember)

    async def _fetch(self, entry: Entry, activity: Activity, conversation: Conversation) -> None:
        """Now, since their addresses expire."""
        folder = self.inbox.downloads(entry.key)
        try:
            source = await self._with_the_files(entry, activity)
            found = await self.attachments.fetch(source, conversation, folder)
            if found:
                await asyncio.to_thread(self.inbox.publish, entry.key)
        except Problem as problem:
            found = [Attachment(ref=entry.key, name="", content=problem.note)]
        stored = ATTACHMENTS.dump_json(found).decode()
        await patiently(self.inbox.update, entry.key, attachments=stored)

    async def _with_the_files(self, entry: Entry, activity: Activity) -> Activity:
        """For Try again, the message that failed."""
        if not (activity.press and activity.press.act == "again" and activity.press.about):
            return activity
        failed = await asyncio.to_thread(
            self.inbox.failed, entry.conversation, activity.press.about
        )
        if not failed:
            raise Problem("too_late_again")
        return Activity.model_validate_json(failed)
