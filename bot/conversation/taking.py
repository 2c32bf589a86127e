"""The commands that offer results to take away: `download` and `report`."""

from collections.abc import Iterator

from analysis.results import Answer, Note
from bot.storage.conversations import Store
from cards import downloads
from cards.reply import Reply


def download(store: Store, conversation: str, about: str, reply: Reply) -> None:
    """Of the reply to the message `about`, or else of the last answer that has any."""
    for message, question, answer in _answers(store, conversation):
        if about in ("", message) and (names := downloads.names(answer)):
            reply.downloads, reply.downloads_of = names, message
            reply.said.append(Note.of("downloads_for", question=question[:200]))
            return
    reply.problems.append(Note.of("nothing_to_download"))


def report(store: Store, conversation: str, message: str, reply: Reply) -> None:
    if not any(answer.code for *_, answer in _answers(store, conversation)):
        reply.problems.append(Note.of("nothing_to_report"))
        return
    reply.downloads, reply.downloads_of = list(downloads.REPORT), message
    reply.said.append(Note.of("report_offered"))


def _answers(store: Store, conversation: str) -> Iterator[tuple[str, str, Answer]]:
    """Newest first. A button may name any message, so only this conversation's are looked at."""
    for message in reversed(store.history(conversation)):
        if (earlier := store.reply_to(message)) and earlier.answer:
            yield message, earlier.question, earlier.answer
