"""Code that waits for its asker's approval: what is shown of it, and who may decide."""

import ast
import re
from collections.abc import Sequence

from analysis.checks.figures import Known
from analysis.results import EARLIER, Dataset, Note, Problem, at_hand, main_table, tables_in
from analysis.scripts import code_in, keys_read, reads_df, tree_of, words_in
from bot.conversation.message import Message
from bot.storage.conversation import Conversation
from bot.storage.options import Waiting
from cards.reply import Proposal, Reply
from cards.wording import clip

MOST_WAITING = 5  # for each member
LONGEST_CODE = 20_000  # a card must show all of it


def propose(asked: Waiting, code: str, conversation: Conversation, reply: Reply) -> Proposal:
    """What the reply says of its files is held too, as the answer will take its place."""
    if len(code) > LONGEST_CODE:
        raise Problem("too_long_to_approve")
    conversation.waiting.append(
        asked.model_copy(update={"shown": reply.files, "notes": reply.notes[:]})
    )
    if (own := [w for w in conversation.waiting if w.member == asked.member])[MOST_WAITING:]:
        conversation.waiting.remove(own[0])
        reply.said.append(Note.of("waiting_dropped", question=clip(own[0].question, 100)))
    datasets, words = files_of(asked, conversation), words_in(code)
    uses_df = reads_df(tree_of(code))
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
    """Each one's version and main table. A file that is replaced gets another mark."""
    return [(each.path.stem + EARLIER * each.is_earlier, each.main) for each in datasets]


def files_of(asked: Waiting, conversation: Conversation) -> list[Dataset]:
    """As they were when it was asked: what was approved must not run on something else.

    If only files that its code does not read have changed, it goes on with those of now.
    """
    datasets = at_hand(conversation.datasets)
    now = dict(zip(marks(datasets), datasets, strict=True))
    same = [now[mark] for mark in asked.files if mark in now]
    if len(same) == len(asked.files):
        return same
    trees = [tree_of(code_in(each)) for each in asked.steps.replies]
    changed = {version for version, main in asked.files if (version, main) not in now}
    if changed & set(asked.paired.values()) or not all(_keeps_to(x, same) for x in trees):
        raise Problem("files_changed")
    if not any(map(reads_df, trees)):
        return datasets
    with_main = [mark for mark in asked.files if mark[1]]
    if not (was_df := with_main and now.get(with_main[-1])):
        raise Problem("files_changed")
    return [*(each for each in datasets if each is not was_df), was_df]


def _keeps_to(tree: ast.Module, files: Sequence[Dataset]) -> bool:
    """Whether it can be seen to name only these files and their parts."""
    names = {each.name for each in files} | {table.name for table in tables_in(files)}
    names |= {member.name for each in files for member in each.members}
    keys = keys_read(tree)
    return keys is not None and keys <= names


def _sentence(code: str, question: str) -> str:
    """The comment that the model was asked to begin with, unless it makes a figure up."""
    first, _, rest = code.partition("\n")
    sentence = re.sub(r"^#+", "", first).strip()[:400] if first.startswith("#") else ""
    return "" if Known(f"{question}\n{rest}").unsupported(sentence) else sentence
