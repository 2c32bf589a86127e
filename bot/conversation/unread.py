"""Files that could not be read. Later answers say so, or they could pass for answers from them."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from analysis.results import Note
from bot.conversation.access import BLIND
from bot.conversation.message import Attachment
from bot.storage.conversation import Conversation
from cards.reply import Reply
from cards.wording import clip

MOST_NAMES = 20
UNKNOWN = ""
"""In place of a name, where there is no telling whether a message had a file."""
# These stand for no new file, or `access` tells of them.
TOLD_OTHERWISE = {BLIND, "file_unread"}


def names(conversation: Conversation) -> list[str]:
    return [name for name in conversation.options.unread if name != UNKNOWN]


def missed(attachments: Iterable[Attachment], conversation: Conversation) -> None:
    """Messages in quick succession may each bring the file of their thread's first post."""
    for each in attachments:
        is_told = isinstance(each.content, Note) and each.content.key in TOLD_OTHERWISE
        if not (is_told or each.ref in conversation.seen):
            add(each.name, conversation)


def add(name: str, conversation: Conversation) -> None:
    if name != UNKNOWN or conversation.datasets:
        others = [each for each in conversation.options.unread if each != name]
        conversation.options.unread = [*others, name][-MOST_NAMES:]


def arrived(name: str, conversation: Conversation) -> None:
    """In any format, since the usual advice is to save a file in another."""
    options, settled = conversation.options, (_stem(name), UNKNOWN)
    options.unread = [each for each in options.unread if _stem(each) not in settled]


def drop_doubt(conversation: Conversation) -> None:
    conversation.options.unread = names(conversation)


def warn(conversation: Conversation, reply: Reply) -> None:
    """Beside every answer, and wherever someone decides on the files that are here."""
    if not (conversation.datasets and (warnings := _warnings(conversation))):
        return
    for each in [reply, *reply.more.values()]:
        if each.answer:
            cautions = [*warnings, *each.answer.cautions]
            each.answer = each.answer.model_copy(update={"cautions": cautions})
    if reply.proposal or reply.more or reply.command == "files":
        reply.said += warnings
    if reply.more or (reply.answer and reply.answer.code):  # a mere doubt is raised only once
        drop_doubt(conversation)


def _warnings(conversation: Conversation) -> list[Note]:
    here = {each.name for each in conversation.datasets}
    groups = {
        "older_file_in_use": [name for name in names(conversation) if name in here],
        "file_still_unread": [name for name in names(conversation) if name not in here],
    }
    warnings = [Note.of(key, names=clip(", ".join(x), 400)) for key, x in groups.items() if x]
    return warnings + [Note.of("file_perhaps_unread")] * (UNKNOWN in conversation.options.unread)


def _stem(name: str) -> str:
    return PurePosixPath(name).stem.casefold()
