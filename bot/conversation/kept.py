"""Take the tables that an accepted answer keeps into its conversation."""

from analysis.results import Dataset, Note, Source, tables_in
from bot.storage.conversations import Conversation

MOST_TABLES = 10


def carry(kept: list[Dataset], sources: list[Source], conversation: Conversation) -> list[Note]:
    """Each replaces a kept table of its name, and never a file. Returns what to tell the user."""
    notes = []
    for made in kept:
        new = _described(made, sources, conversation)
        others = [each for each in conversation.datasets if each.name != new.name]
        if sum(each.is_kept for each in others) >= MOST_TABLES:
            notes.append(Note.of("too_many_kept", name=new.name, limit=MOST_TABLES))
            continue
        conversation.datasets[:] = [*others, new]
        notes.append(Note.of("was_kept", name=new.name, count=new.tables[0].row_count))
    return notes + [Note.of("kept_is_main", name=conversation.datasets[-1].name)] * any(
        note.key == "was_kept" for note in notes
    )


def _described(made: Dataset, sources: list[Source], conversation: Conversation) -> Dataset:
    files = [each for each in conversation.datasets if not each.is_kept]
    taken = {each.name for each in files} | {table.name for table in tables_in(files)}
    name = made.name
    while name in taken:
        name += " (kept)"
    origin = Note.of("table_kept", sources=", ".join(each.name for each in sources[:5]) or "–")
    table = made.tables[0].model_copy(update={"name": name, "notes": [origin]})
    return made.model_copy(update={"name": name, "main": name, "tables": [table]})
