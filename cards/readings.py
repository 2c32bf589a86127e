"""How a file was read, in sentences, and the buttons by which its sender can correct that."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from analysis.choices import covers_file, rivals_of
from analysis.results import File, Note, Profile, main_table, tables_in
from cards.reply import Reply
from cards.wording import choice_title, clip, say, word

MOST_SHEET_BUTTONS, MOST_UNFOLDED = 12, 4
ROUTINE = {
    "duplicate_names_numbered",
    "header_rows_joined",
    "lines_above_table",
    "lines_below_table",
    "markers_read_as_missing",
    "one_of_several",
}
"""Notes that nearly every printed table has."""


class Button(NamedTuple):
    title: str
    words: str
    """What pressing it says."""


class Assumption(NamedTuple):
    text: str
    button: Button | None = None
    is_question: bool = False
    """The file allows both readings, so only its sender can tell."""
    is_routine: bool = False
    about: frozenset[str] = frozenset()
    """The names of its tables, or of the file."""


def assumptions(file: File, *, named: bool) -> list[Assumption]:
    """Questions first. What holds for several sheets is said once. If `named`, the file is."""
    groups: dict[str, list[tuple[Note, str]]] = defaultdict(list)
    for note, name in _notes(file):
        is_shared = "instead" not in note.params or _is_general(file, str(note.params["instead"]))
        groups[word(note) if is_shared else f"{name}{word(note)}"].append((note, name))
    found, offered = [], set()
    for group in sorted(groups.values(), key=lambda group: not _is_question(group[0][0])):
        note, name = group[0]
        names = [name for _, name in group]
        button = _button(file, name, str(note.params.get("instead", "")))
        found.append(
            Assumption(
                text=word(note.about(_label(file, names, named))),
                button=None if button in offered else button,
                is_question=_is_question(note),
                is_routine=note.key in ROUTINE,
                about=frozenset(names),
            )
        )
        offered.add(button)
    return found


def shown_and_folded(file: File, reply: Reply) -> tuple[list[Assumption], list[Assumption]]:
    """Of many, only those stay in sight that could change an answer from the tables in use."""
    every = assumptions(file, named=not reply.describes_files)
    if len(every) <= MOST_UNFOLDED:
        return every, []
    used = {source.name for source in reply.answer.sources} if reply.answer else set()
    unused = {table.name for table in file.tables} - (used or {file.main})
    shown = [x for x in every if x.is_question or not (x.is_routine or x.about <= unused)]
    folded = [each for each in every if each not in shown]
    return shown, sorted(folded, key=lambda each: (each.about <= unused, each.is_routine))


def other_readings(reply: Reply) -> list[Button]:
    """Corrections that no assumption leads to: another table to ask about, or another header."""
    files = reply.files
    if not (main := main_table(files)):
        return []
    if not reply.describes_files and not main.notes and len(tables_in(files)) == 1:
        return []  # an answer from a plain file stays uncluttered
    sheets = [
        Button(
            say("use_table", name=clip(part_name(file, table.name) or file.name, 40)),
            say("say_main_table", name=table.name),
        )
        for file in reversed(files)
        for table in file.tables
        if table is not main
    ]
    return sheets[:MOST_SHEET_BUTTONS] + list(_headers(main))


def part_name(file: File, name: str) -> str:
    return name.removeprefix(file.name).removeprefix("/")


def _notes(file: File) -> Iterator[tuple[Note, str]]:
    for note in file.notes:
        params = {key: value for key, value in note.params.items() if key != "file"}
        yield Note(key=note.key, params=params), str(note.params.get("file", file.name))
    for table in sorted(file.tables, key=lambda table: table.name != file.main):
        yield from ((note, table.name) for note in table.notes)


def _label(file: File, names: list[str], named: bool) -> str:
    own_names = filter(None, (part_name(file, name) for name in names))
    parts = clip(say("join_list").join(own_names), 200)
    if len(file.tables) == 1 and names == [file.main]:
        parts = ""
    if not named:
        return parts
    return f"{file.name} ({parts})" if parts else file.name


def _is_question(note: Note) -> bool:
    return note.key.startswith("assumed_")


def _is_general(file: File, choice: str) -> bool:
    """One button serves the whole file, unless its tables were read in different ways."""
    offered = {str(note.params.get("instead")) for note, _ in _notes(file)}
    return covers_file(choice) and len(rivals_of(choice, offered)) == 1


def _button(file: File, name: str, choice: str) -> Button | None:
    if not choice:
        return None
    words = say(
        "say_read_with", name=file.name if _is_general(file, choice) else name, choice=choice
    )
    return Button(choice_title(choice), words)


def _headers(table: Profile) -> Iterator[Button]:
    for choice, start in table.other_headers.items():
        title = f"{choice_title(choice)}: {start}" if start else choice_title(choice)
        words = say("say_read_with", name=table.name, choice=choice)
        yield Button(title, words)
