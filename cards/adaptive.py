"""A Reply as an Adaptive Card."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from analysis.results import Answer, File, Table
from cards import content, controls, lists, proposals, readings, workings
from cards.controls import Addresses
from cards.elements import COLUMNS_ACROSS, Json, code, image, small, tables, text
from cards.readings import Assumption
from cards.reply import Proposal, Reply
from cards.wording import clip, say, speaking, word

# Teams refuses about 100 KB, counted as UTF-16 and without images.
MOST_BYTES = 80_000
ROWS_BEHIND, ROWS_UNDER_A_CHART, ROWS_AS_A_TASTE = 10, 12, 5
NO_LINKS = Addresses()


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


def working_card(question: str, asker: str, line: str, language: str) -> Json:
    with speaking(language):
        return _card([*_quote(question, asker), text(line, isSubtle=True, italic=True)])


def reply_card(reply: Reply, addresses: Addresses = NO_LINKS, most: int = MOST_BYTES) -> Json:
    """The fullest card that fits."""
    with speaking(reply.language):
        for room in ROOMS:
            body = [*_quote(reply.question, reply.asker), *_body(reply, room, addresses)]
            if _size(body) <= most:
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


def _body(reply: Reply, room: Room, addresses: Addresses) -> Iterator[Json]:
    yield from (text(word(problem), color="Attention") for problem in reply.problems[: room.notes])
    if left := len(reply.problems[room.notes :]):
        yield small(say("notes_cut", count=left))
    yield from (text(word(note)) for note in reply.said)
    if reply.answer:
        yield from _answer(reply.answer, room)
    yield from (lists.item(each, reply.epoch, room.letters // 12) for each in reply.items)
    yield from _files(reply, room)
    yield from _notes([Assumption(word(note)) for note in reply.notes], room.notes, reply.epoch)
    folded = _workings(reply.answer, room) if reply.answer else {}
    folded["download"] = controls.download_links(reply, addresses) if reply.answer else []
    yield from controls.folds(folded)
    yield from controls.folds({"read_otherwise": _other_readings(reply, room)})
    if reply.proposal:
        yield from _proposal(reply.proposal, reply)
    yield from lists.form(reply.form, reply.epoch) if reply.form else []
    if reply.parting:
        yield text(reply.parting, spacing="Medium", italic=True)
    yield from controls.offers(reply, addresses)


def _answer(answer: Answer, room: Room) -> Iterator[Json]:
    sentence = clip(content.sentence(answer), room.letters)
    is_headline = content.is_headline(answer)
    yield text(sentence, size="Medium", weight="Bolder") if is_headline else text(sentence)
    yield from (text(word(each), color="Warning") for each in answer.cautions[: room.notes])
    yield from map(image, answer.charts)
    if answer.table:
        rows = min(room.rows, ROWS_UNDER_A_CHART) if answer.charts else room.rows
        if answer.table.row_count > rows and len(answer.table.columns) > COLUMNS_ACROSS:
            rows = ROWS_AS_A_TASTE  # it is cut anyway, and each row would come several times
        yield from _table(answer.table, replace(room, rows=rows))
    if answer.code:
        yield small(workings.line(answer), spacing="Default")


def _table(table: Table, room: Room) -> list[Json]:
    return tables(content.grid(table, room.rows, room.columns))


def _files(reply: Reply, room: Room) -> Iterator[Json]:
    if left := len(reply.files[: -room.files]):
        yield small(say("files_cut", count=left))
    for number, file in enumerate(reply.files[-room.files :]):
        yield from _file(file, room, alone=len(reply.files) == 1) if reply.describes_files else []
        shown, folded = readings.shown_and_folded(file, reply)
        most = max(1, room.notes // len(reply.files))
        yield from _notes(shown, most, reply.epoch)
        more = list(_notes(folded, most, reply.epoch))
        yield from controls.folds({"reading_notes": more}, suffix=str(number))


def _file(file: File, room: Room, *, alone: bool) -> Iterator[Json]:
    yield text(file.name, size="Medium", weight="Bolder")
    yield text(content.summary(file), spacing="None", isSubtle=True)
    for table in content.overview(file) if alone else []:
        yield from _table(table, room)


def _notes(notes: list[Assumption], most: int, epoch: int | None) -> Iterator[Json]:
    for note in notes[:most]:
        yield (
            text(note.text) if note.is_question else text(note.text, spacing="Small", size="Small")
        )
        yield from [controls.button(note.button, epoch)] if note.button else []
    if left := len(notes[most:]):
        yield small(say("notes_cut", count=left))


def _proposal(proposal: Proposal, reply: Reply) -> Iterator[Json]:
    lead, seen = proposals.sentences(proposal)
    yield small(say("plan_waits", name=clip(reply.asker, 80)), spacing="Default")
    yield text(lead, size="Medium", weight="Bolder", spacing="Small")
    yield from [text(seen, spacing="Small")] if seen else []
    # None of it may run off a phone's edge. Code that people copy gets no such invisible breaks.
    breakable = re.sub(r"(\S{0,27}?[)\]])(?=[.\[])|\S{28}(?=\S)", "\\g<0>\u200b", proposal.code)
    yield {"type": "Container", "style": "emphasis", "items": [code(breakable)]}
    yield from controls.decisions(proposal, reply.epoch)


def _other_readings(reply: Reply, room: Room) -> list[Json]:
    items = [controls.button(each, reply.epoch) for each in readings.other_readings(reply)]
    return [*items[: room.notes], small(say("read_otherwise_more"))] if items else []


def _workings(answer: Answer, room: Room) -> dict[str, list[Json]]:
    source, rows = answer.code or "", answer.behind
    cut = [small(say("code_cut"))] if len(source) > room.letters else []
    most = min(room.rows, ROWS_BEHIND)
    return {
        "rows_behind": tables(content.grid(rows, most, COLUMNS_ACROSS)) if rows else [],
        "code": [code(source[: room.letters]), *cut] if source else [],
    }
