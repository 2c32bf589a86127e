"""What a turn adds to the audit trail, and the day's budget of the model's tokens."""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from analysis.meter import meter
from analysis.results import Note
from bot.conversation.message import Message
from bot.storage.audit import Event, tokens_today
from bot.storage.conversation import Conversation
from bot.storage.conversations import digest
from cards.reply import Reply

ACTIONS = {"forget": "forgot", "reset": "reset", "run": "ran", "save": "saved", "remember": "saved"}
DECISIONS = {"run": "approved", "cancel": "cancelled", "change": "asked"}


@dataclass(frozen=True)
class Budget:
    per_person: int | None = None
    overall: int | None = None

    def spent(self, engine: sa.Engine) -> Note | None:
        """It blocks. A question that starts within the budget is seen through."""
        if self.overall and tokens_today(engine) >= self.overall:
            return Note.of("budget_spent")
        if self.per_person and tokens_today(engine, person=meter().person) >= self.per_person:
            return Note.of("own_budget_spent")
        return None


UNLIMITED = Budget()


def events(
    message: Message, reply: Reply, had: set[str], conversation: Conversation
) -> list[Event]:
    """`had` is the attachments that were known before. Every message is an event, for erasure."""
    who = meter().person, digest(message.member)
    event = Event(_action(message, reply), conversation.key, *who, turn=message.id)
    new = 0 if conversation.is_forgotten else len(conversation.seen - had)
    return [replace(event, action="attached")] * new + [
        replace(event, tokens=meter().tokens.total())
    ]


def _action(message: Message, reply: Reply) -> str:
    if message.decision:
        return DECISIONS[message.decision]
    if reply.question:
        return "asked"
    if reply.problems:
        return "wrote"
    return (
        "deleted" if message.act == "delete" else ACTIONS.get(reply.command.split(" ")[0], "wrote")
    )
