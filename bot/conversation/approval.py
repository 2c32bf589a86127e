"""Code that waits for its asker's approval: what is shown of it, and who may decide."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress

from analysis.checks.figures import Known
from analysis.results import Dataset, Problem, at_hand, main_table, tables_in
from analysis.scripts import reads_df
from bot.conversation.message import Message
from bot.storage.conversations import Conversation
from bot.storage.options import Waiting
from cards.reply import Proposal

MOST_WAITING = 5  # for each member
LONGEST_CODE = 20_000  # a card must show all of it


def propose(asked: Waiting, code: str, conversation: Conversation) -> Proposal:
    if len(code) > LONGEST_CODE:
        raise Problem("too_long_to_approve")
    conversation.waiting.append(asked)
    if (own := [w for w in conversation.waiting if w.member == asked.member])[MOST_WAITING:]:
        conversation.waiting.remove(own[0])
    datasets, words, uses_df = files_of(asked, conversation), set(), False
    with suppress(SyntaxError, ValueError):
        tree = ast.parse(code)
        words, uses_df = _words_in(tree), reads_df(tree)
    main = main_table(datasets)
    tables = [
        table
        for table in tables_in(datasets)
        if (uses_df and table is main) or words & {table.name, *table.name.split("/", 1)}
    ]
    return Proposal(
        id=asked.id,
        code=code,
        sentence=_sentence(code, asked.question),
        tables=[table.name for table in tables],
        columns=list({c.name: 0 for table in tables for c in table.columns if c.name in words}),
        draws=bool(words & {"plot", "plt", "sns", "hist", "boxplot"}),
        keeps="keep" in words,
    )


def decided_by(message: Message, conversation: Conversation) -> Waiting:
    """Raises Problem unless this press settles something."""
    asked = next((each for each in conversation.waiting if each.id == message.about), None)
    if not asked:
        raise Problem("not_waiting")
    if asked.member != message.member:
        raise Problem("not_the_asker", name=asked.sender)
    if message.decision == "change" and not message.text:
        raise Problem("empty_change")
    return asked


def marks(datasets: Sequence[Dataset]) -> list[tuple[str, str]]:
    return [(each.path.stem, each.main) for each in datasets]


def files_of(asked: Waiting, conversation: Conversation) -> list[Dataset]:
    """As they were when it was asked: what was approved must not run on something else."""
    datasets = at_hand(conversation.datasets)
    now = dict(zip(marks(datasets), datasets, strict=True))
    if not now.keys() >= set(asked.files):
        raise Problem("files_changed")
    return [now[mark] for mark in asked.files]


def _sentence(code: str, question: str) -> str:
    """The comment that the model was asked to begin with, unless it makes a figure up."""
    first, _, rest = code.partition("\n")
    sentence = re.sub(r"^#+", "", first).strip()[:400] if first.startswith("#") else ""
    return "" if Known(f"{question}\n{rest}").unsupported(sentence) else sentence


def _words_in(tree: ast.AST) -> set[str]:
    words = set()
    for node in ast.walk(tree):
        match node:
            case ast.Constant(str(word)) | ast.Attribute(_, word) | ast.Name(word):
                words.add(word)
    return words
