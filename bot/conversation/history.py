"""The conversation's part of the messages array, derived from its turn records."""

import re
from collections.abc import Sequence
from itertools import pairwise, product

from analysis import hidden
from analysis.prompts import ChatMessage, hidden_texts, prompt, user_turn
from analysis.results import Answer, Dataset, tables_in
from analysis.scripts import code_in, words_in
from bot.storage.conversation import Conversation, Turn
from bot.storage.options import Waiting
from cards.wording import LANGUAGES, catalogue

# Starts a recap that holds nothing from cells. It counts as white space, which is stripped from
# every reply, so no other recap can start with it.
CLEAN = "\x1e"


def exchange(
    turns: Sequence[Turn], asking: Waiting, datasets: Sequence[Dataset], *, hides_cells: bool
) -> list[ChatMessage]:
    """Alternating turns, to follow the system prompt. It only grows at its end, so caches hit."""
    messages, versions = [], {each.path.stem for each in datasets}
    for turn in (each for each in turns if each.recap.startswith(CLEAN) or not hides_cells):
        messages.append(user_turn(turn.sender, turn.day, turn.zone, turn.question))
        outdated = "" if versions.issuperset(turn.versions.split()) else f"\n{prompt('outdated')}"
        said = turn.recap.removeprefix(CLEAN) + outdated
        messages.append(ChatMessage(role="assistant", content=said))
    return [*messages, user_turn(asking.sender, asking.day, asking.zone, asking.question)]


def clean_recap(answer: Answer | None, reply: str = "") -> str:
    """Of what the model wrote with cells hidden."""
    return CLEAN + hidden.recap(answer, reply)


def clean_replay() -> str:
    """Saved code may have been written in sight of cells."""
    return CLEAN + hidden_texts("history")["replayed"]


def as_typed(question: str, conversation: Conversation) -> str:
    """Without the cells that a button put in. Old cards and saved analyses still hold such."""
    text = f"\n{question}\n"
    names = [name for name in _made_names(conversation) if name in question]
    for texts in map(catalogue, LANGUAGES):
        before, after = texts["say_meant"].removeprefix("{question}").split("{value}")
        text = re.sub(f"(?s){re.escape(before)}.*{re.escape(after)}", "", text)
        for key in (key for key in texts if key.startswith(("idea_", "suggest_"))):
            fixed = re.split(r"\{\w+\}", f"\n{texts[key]}\n")
            gaps = pairwise(fixed) if all(part in text for part in fixed) else []
            for (before, after), name in product(gaps, names):
                text = text.replace(before + name + after, f"{before}…{after}")
    return text[1:-1]


def _made_names(conversation: Conversation) -> set[str]:
    """Columns of kept tables that neither a file nor the model named: a pivot's are cells."""
    datasets, recaps = conversation.datasets, (turn.recap for turn in conversation.turns)
    names = {column.name for table in tables_in(datasets) for column in table.columns}
    files = tables_in(each for each in datasets if not each.is_kept)
    names -= {column.name for table in files for column in table.columns}
    return names.difference(*(words_in(code_in(x)) for x in recaps if x.startswith(CLEAN)))
