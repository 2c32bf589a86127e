"""The messages array, derived from a conversation's turn records."""

import json
from collections.abc import Sequence
from datetime import date

from analysis.prompts import ChatMessage, system_prompt
from analysis.results import Dataset
from bot.conversation.message import Message
from bot.storage.conversations import Turn
from persona import Persona


def messages_array(
    persona: Persona, datasets: Sequence[Dataset], turns: Sequence[Turn], asking: Message
) -> list[ChatMessage]:
    """The system prompt, then alternating turns. It only grows at its end, so caches hit."""
    messages = [ChatMessage(role="system", content=system_prompt(persona.voice, datasets))]
    for turn in turns:
        messages.append(_user(turn.sender, turn.day, turn.question))
        messages.append(ChatMessage(role="assistant", content=turn.recap))
    return [*messages, _user(asking.sender, asking.day, asking.text)]


def _user(sender: str, day: date, question: str) -> ChatMessage:
    name = f"{json.dumps(sender[:80], ensure_ascii=False)}, " if sender else ""
    return ChatMessage(role="user", content=f"[{name}{day}]\n{question}")
