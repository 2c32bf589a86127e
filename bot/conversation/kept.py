"""The tables that answers keep for later questions."""

from collections.abc import Sequence

from analysis.checks.runs import Result
from analysis.results import Answer, Dataset, Note, tables_in
from bot.storage.conversation import Conversation

MOST_TABLES = 10


def carry(result: Result, doubts: list[Note], conversation: Conversation) -> list[Note]:
    """Each replaces a kept table of its name, and never a file. Returns what to tell the user."""
    sources = ", ".join(each.name for each in result.answer.sources[:5]) or "–"
    about = [Note.of("table_kept", sources=sources), *result.answer.cautions, *doubts]
    notes, main = [], []
    for made in reversed(result.kept):  # so that the first becomes `df`
        new = _described(made, about, conversation)
        others = [each for each in conversation.datasets if each.name != new.name]
        if sum(each.is_kept for each in others) >= MOST_TABLES:
            notes.append(Note.of("too_many_kept", name=new.name, limit=MOST_TABLES))
            continue
        conversation.datasets[:] = [*others, new]
        notes.append(Note.of("was_kept", name=new.name, count=new.tables[0].row_count))
        main = [Note.of("kept_is_main", name=new.name)]
    return notes[::-1] + main


def cautions(answer: Answer, datasets: Sequence[Dataset]) -> list[Note]:
    """What was doubtful in making a table is doubtful in each answer from it."""
    used = {source.name for source in answer.sources}
    tables = tables_in(each for each in datasets if each.is_kept and each.name in used)
    doubts = ((table, note) for table in tables for note in table.notes[1:])
    # Marks have become blanks, which each answer's line counts.
    return [note.about(table.name) for table, note in doubts if note.key != "found_mark"]


def out_of_date(conversation: Conversation) -> list[Note]:
    return [Note.of("kept_from_before", name=d.name) for d in conversation.datasets if d.is_kept]


def _described(made: Dataset, notes: list[Note], conversation: Conversation) -> Dataset:
    files = [each for each in conversation.datasets if not each.is_kept]
    taken = {each.name for each in files} | {table.name for table in tables_in(files)}
    name = made.name
    while name in taken:
        name += " (kept)"
    table = made.tables[0].model_copy(update={"name": name, "notes": notes[:10]})
    return made.model_copy(update={"name": name, "main": name, "tables": [table]})
