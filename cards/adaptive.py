"""A Reply as an Adaptive Card."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from analysis.results import Answer, File, Table
from cards import content, readings, workings
from cards.elements import COLUMNS_ACROSS, Json, actions, code, image, small, submit, tables, text
from cards.readings import Assumption, Button
from cards.reply import Reply
from cards.wording import clip, say, word

# Teams refuses about 100 KB, counted as UTF-16 and without images.
MOST_BYTES = 80_000
ROWS_BEHIND = 10


@dataclass(frozen=True)
class Room:
    rows: int
    columns: int
    letters: int
    notes: int
    files: int


ROOMS = [
    Room(rows=24, columns=13, letters=6000, notes=60, files=200),
    Room(rows=12, columns=13, letters=6000, notes=30, files=200),
    Room(rows=12, columns=7, letters=4000, notes=10, files=20),
    Room(rows=5, columns=4, letters=2000, notes=3, files=5),
]


def working_card(question: str, asker: str, line: str) -> Json:
    return _card([*_quote(question, asker), text(line, isSubtle=True, italic=True)])


def reply_card(reply: Reply) -> Json:
    """The fullest card that fits."""
    for room in ROOMS:
        body = [*_quote(reply.question, reply.asker), *_body(reply, room), *_offers(reply)]
        if _size(body) <= MOST_BYTES:
            break
    return _card(body)


def _card(body: list[Json]) -> Json:
    return {
        "type": "AdaptiveCard",
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "version": "1.5",
        "msteams": {"width": "Full"},
        "body": body,
    }


def _size(body: list[Json]) -> int:
    counted = [element for element in body if element["type"] != "Image"]
    return len(json.dumps(counted, ensure_ascii=False).encode("utf-16"))


def _quote(question: str, asker: str) -> list[Json]:
    if not question:
        return []
    lines = [small(say("asked", name=clip(asker, 80)))] if asker else []
    lines.append(text(clip(question, 1000), spacing="None"))
    return [{"type": "Container", "style": "emphasis", "items": lines}]


def _body(reply: Reply, room: Room) -> Iterator[Json]:
    yield from (text(word(problem), color="Attention") for problem in reply.problems[: room.notes])
    if left := len(reply.problems[room.notes :]):
        yield small(say("notes_cut", count=left))
    yield from (text(word(note)) for note in reply.said)
    if reply.answer:
        yield from _answer(reply.answer, room)
    if left := len(reply.files[: -room.files]):
        yield small(say("files_cut", count=left))
    for file in reply.files[-room.files :]:
        yield from [] if reply.question else _file(file, room, alone=len(reply.files) == 1)
        assumed = readings.assumptions(file, named=bool(reply.question))
        yield from _notes(assumed, max(1, room.notes // len(reply.files)), reply.epoch)
    yield from _notes([Assumption(word(note)) for note in reply.notes], room.notes, reply.epoch)
    yield from _other_readings(reply, room)
    if reply.parting:
        yield text(reply.parting, spacing="Medium", italic=True)


def _answer(answer: Answer, room: Room) -> Iterator[Json]:
    sentence = clip(content.sentence(answer), room.letters)
    is_headline = content.is_headline(answer)
    yield text(sentence, size="Medium", weight="Bolder") if is_headline else text(sentence)
    yield from (text(word(each), color="Warning") for each in answer.cautions[: room.notes])
    yield from map(image, answer.charts)
    if answer.table:
        yield from _table(answer.table, room)
    if answer.code:
        yield from _workings(answer, room)


def _table(table: Table, room: Room) -> list[Json]:
    return tables(content.grid(table, room.rows, room.columns))


def _file(file: File, room: Room, *, alone: bool) -> Iterator[Json]:
    yield text(file.name, size="Medium", weight="Bolder")
    yield text(content.summary(file), spacing="None", isSubtle=True)
    for table in content.overview(file) if alone else []:
        yield from _table(table, room)


def _notes(notes: list[Assumption], most: int, epoch: int) -> Iterator[Json]:
    for note in notes[:most]:
        yield (
            text(note.text) if note.is_question else text(note.text, spacing="Small", size="Small")
        )
        yield from [_button(note.button, epoch, "Small")] if note.button else []
    if left := len(notes[most:]):
        yield small(say("notes_cut", count=left))


def _other_readings(reply: Reply, room: Room) -> Iterator[Json]:
    if buttons := readings.other_readings(reply)[: room.notes]:
        items = [_button(button, reply.epoch, "Small") for button in buttons]
        yield from _folded("read_otherwise", [*items, small(say("read_otherwise_more"))])


def _workings(answer: Answer, room: Room) -> Iterator[Json]:
    yield small(workings.line(answer), spacing="Default")
    if answer.behind:
        rows = content.grid(answer.behind, min(room.rows, ROWS_BEHIND), COLUMNS_ACROSS)
        yield from _folded("rows_behind", tables(rows))
    source = answer.code or ""
    cut = [small(say("code_cut"))] if len(source) > room.letters else []
    yield from _folded("code", [code(source[: room.letters]), *cut])


def _folded(name: str, items: list[Json]) -> Iterator[Json]:
    toggle = {"type": "Action.ToggleVisibility", "title": say(name), "targetElements": [name]}
    yield actions(toggle, spacing="Small")
    yield {"type": "Container", "id": name, "isVisible": False, "style": "emphasis", "items": items}


def _offers(reply: Reply) -> Iterator[Json]:
    is_first = bool(reply.files) and not reply.question
    for button in content.buttons(reply):
        yield _button(button, reply.epoch, "Small" if is_first else "Default")
    if "follow_up" in reply.offers:
        yield _question_box("first_question" if is_first else "follow_up", reply.epoch)


def _button(button: Button, epoch: int, spacing: str) -> Json:
    press = submit(button.title, action="ask", question=button.words, epoch=epoch)
    return actions(press, spacing=spacing)


def _question_box(placeholder: str, epoch: int) -> Json:
    box = {"type": "Input.Text", "id": "question", "placeholder": say(placeholder)}
    button = submit(say("ask"), action="ask", epoch=epoch) | {"associatedInputs": "auto"}
    return {
        "type": "ColumnSet",
        "spacing": "Medium",
        "columns": [
            {"type": "Column", "width": "stretch", "items": [box]},
            {"type": "Column", "width": "auto", "spacing": "Small", "items": [actions(button)]},
        ],
    }
