"""A conversation as a report: what it says of each question, and the HTML page."""

from dataclasses import dataclass
from datetime import date

from cards import content, readings
from cards.html import render
from cards.reply import Reply
from cards.wording import clip, say, word


@dataclass(frozen=True)
class Entry:
    number: int
    reply: Reply
    day: date | None

    @property
    def byline(self) -> str:
        return " · ".join(filter(None, [self.reply.asker, str(self.day or "")]))

    @property
    def sentence(self) -> str:
        """Or why the answer was withheld."""
        answer = self.reply.answer
        return content.sentence(answer) if answer else " ".join(map(word, self.reply.problems))

    @property
    def cautions(self) -> list[str]:
        answer = self.reply.answer
        return list(map(word, [*self.reply.problems, *answer.cautions])) if answer else []

    @property
    def notes(self) -> list[str]:
        files = self.reply.files
        assumed = [each.text for file in files for each in readings.assumptions(file, named=True)]
        return [*assumed, *map(word, self.reply.notes)]


def belongs(reply: Reply) -> bool:
    """An answer, or a question whose answer was withheld for what was found in the data."""
    return bool(reply.answer) or any(each.key.startswith("found_") for each in reply.problems)


def file_names(entries: list[Entry]) -> list[str]:
    """Of the files that answers read, without the tables that were kept."""
    names = []
    for answer in filter(None, (each.reply.answer for each in entries)):
        inputs = {each.version: each for each in answer.recipe.inputs} if answer.recipe else {}
        for source in answer.sources:
            known = inputs.get(source.version)
            names += [] if known and known.is_kept else [(known or source).name]
    return list(dict.fromkeys(names))


def title(entries: list[Entry]) -> str:
    names = clip(", ".join(file_names(entries)), 120)
    return say("report_title_of", files=names) if names else say("report_title")


def summary(entries: list[Entry]) -> str:
    days = sorted({str(each.day) for each in entries if each.day})
    period = " – ".join(dict.fromkeys(days[:1] + days[-1:]))
    return " · ".join(filter(None, [say("report_questions", count=len(entries)), period]))


def html(entries: list[Entry]) -> str:
    return render("report.html", title=title(entries), summary=summary(entries), entries=entries)
