"""The conversation's part of the messages array, derived from its turn records."""

import json
from collections.abc import Sequence
from datetime import date

from analysis.prompts import ChatMessage, prompt
from analysis.results import Dataset
from bot.storage.conversation import Turn
from bot.storage.options import Waiting


def exchange(
    turns: Sequence[Turn], asking: Waiting, datasets: Sequence[Dataset]
) -> list[ChatMessage]:
    """Alternating turns, to follow the system prompt. It only grows at its end, so caches hit."""
    messages, versions = [], {each.path.stem for each in datasets}
    for turn in turns:
        messages.append(_user(turn.sender, turn.day, turn.zone, turn.question))
        outdated = "" if versions.issuperset(turn.versions.split()) else f"\n{prompt('outdated')}"
        messages.append(ChatMessage(role="assistant", content=turn.recap + outdated))
    return [*messages, _user(asking.sender, asking.day, asking.zone, asking.question)]


def _user(sender: str, day: date, zone: str, question: str) -> ChatMessage:
    name = f"{json.dumps(sender[:80], ensure_ascii=False)}, " if sender else ""
    when = f"{day:%A} {day} {zone}".rstrip()
    return ChatMessage(role="user", content=f"[{name}{when}]\n{question}")
