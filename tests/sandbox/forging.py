"""Take a worker's reply the whole way that a real one goes: checks, storage and every layout."""

import json
import os
from dataclasses import replace
from datetime import UTC, datetime

from analysis import running
from analysis.checks.review import Retry, Review
from analysis.prompts import ChatMessage
from analysis.prompts.tables import describe
from analysis.results import Problem, tables_in
from analysis.sandbox import CONFINED
from analysis.sandbox.client import Sandbox
from analysis.sandbox.replies import Stopped, opened
from bot.conversation.files import described
from cards import adaptive, html, ideas, terminal
from cards.reply import Reply
from cards.wording import speaking, word

STORED = 100_000
ASKED = [ChatMessage(role="user", content="Units by region in Nroth?")]
NOW = datetime(2026, 1, 1, tzinfo=UTC)


class Forger(Sandbox):
    """In the place of a worker, it fills each sink and sends `reply`."""

    def __init__(self, reply):
        self.memory, self._reply = 1, reply

    async def _dispatch(self, job, request, files, limits, timed_as):
        for file in files[request.get("sources", 1) :]:
            os.ftruncate(file, STORED)
        if envelope := opened(CONFINED + self._reply):
            return envelope
        raise Stopped("crash")


async def as_reading(runner, sent, source, folder):
    forged = replace(runner, sandbox=Forger(sent))
    try:
        file = await forged.load("a.zip", source, folder / "target")
    except Problem as problem:
        assert not (folder / "target").exists()
        return Reply(problems=[problem.note])
    assert file.path == folder / "target"
    assert all(each.name.startswith("a.zip") for each in (file, *file.tables, *file.members))
    assert all(is_stored(each.span) for each in (*file.tables, *file.members))
    describe([file], word)
    suggested = ideas.first(file.main_table) if file.main_table else []
    return Reply(files=described([file]), problems=file.unread, ideas=suggested)


async def as_run(runner, sent, file, folder):
    paths = (folder / f"sink{number}" for number in range(9))
    question = running.Question(ASKED, [file], NOW, paths.__next__)
    try:
        run = await running.run(replace(runner, sandbox=Forger(sent)), "keep(df)", question)
    except Problem as problem:
        return Reply(problems=[problem.note])
    assert all(each.path.parent == folder and is_stored(each.tables[0].span) for each in run.kept)
    for table in (run.outcome.table, run.outcome.behind):
        if whole := table and table.whole:
            assert whole.rows.stored_as == "sink0" and is_stored(whole.rows.span)
            assert not whole.source or whole.source.stored_as == file.path.name
    describe([file, *run.kept], word)
    # Shown even where the review would hold it back.
    reply = Reply(question="?", answer=run.outcome.answer("code", [file]))
    reply.files, reply.ideas = described(run.kept), ideas.after(reply.answer, tables_in([file]))
    try:
        try:
            reply.notes = Review(ASKED, [file]).code(run).answer.cautions
        except Retry as retry:
            reply.notes = retry.settle().answer.cautions
    except Problem as problem:
        reply.problems = [problem.note]
    return reply


def is_stored(span):
    return min(span.start, span.size) >= 0 and span.start + span.size <= STORED


def show(reply, language):
    reply.language = language
    reply = Reply.model_validate_json(reply.model_dump_json())
    with speaking(language):
        plain = [terminal.reply_json(reply, []), *map(terminal.file_json, reply.files)]
        shown = [adaptive.reply_card(reply), html.turn(reply), terminal.reply_text(reply), plain]
    return json.dumps(shown, allow_nan=False, ensure_ascii=False).encode()
