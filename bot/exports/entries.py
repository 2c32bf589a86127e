"""A conversation's stored replies as the entries of a report. It blocks."""

from analysis.results import Note, Problem, current
from bot.storage.conversations import Store
from cards import report
from cards.report import Entry


def entries_of(store: Store, key: str, messages: list[str]) -> list[Entry]:
    """Each question that was answered has a turn, in the same order, and the turn has its date."""
    conversation, entries = store.load(key), list[Entry]()
    turns, versions = conversation.turns, {x.path.stem for x in current(conversation.datasets)}
    for reply in map(store.reply_to, messages):
        if reply is None:  # a reset came in between
            raise Problem("download_gone")
        if report.belongs(reply):
            turn = next((each for each in turns if each.question == reply.question), None)
            turns = turns[turns.index(turn) + 1 :] if turn else turns
            if turn and not versions.issuperset(turn.versions.split()):
                reply.problems.append(Note.of("report_superseded"))
            entries.append(Entry(len(entries) + 1, reply, turn.day if turn else None))
    return entries
