"""A message that got no turn, or whose turn failed: its reply, and the trace that it leaves."""

import asyncio
import logging
import time
from contextlib import suppress

from analysis.results import Note
from bot.conversation import accounts, unread
from bot.conversation.core import blank_reply
from bot.conversation.failures import cause_of
from bot.conversation.message import Message
from bot.storage.conversations import Store
from bot.storage.patience import OUTAGE, Superseded, is_disk_full, patiently
from cards.reply import Reply

log = logging.getLogger(__name__)


def apology(message: Message, key: str = "unexpected") -> Reply:
    reply = blank_reply(message)
    reply.problems.append(Note.of(key, reference=message.id[:8]))
    reply.epoch = None
    return reply


async def after_failure(store: Store, message: Message, error: Exception) -> Reply:
    """An apology, unless there is a reply after all. Raises what is worth waiting out."""
    if isinstance(error, (Superseded, *OUTAGE)) and not is_disk_full(error):
        raise error
    log.error("The message could not be handled", exc_info=error)
    if stored := await patiently(store.reply_to, message.id):
        return stored
    reply = apology(message, cause_of(error))
    with suppress(*OUTAGE):  # on a full disk it can still be sent
        await asyncio.to_thread(_save, store, message, reply)
    return reply


def note_refused(store: Store, message: Message) -> None:
    """It may have had a file, of which the next answer warns. It blocks, and is safe to repeat."""
    conversation = store.load(message.conversation)
    is_noted = unread.UNKNOWN in conversation.options.unread  # so a flood costs one write
    if message.may_have_files and conversation.datasets and not is_noted:
        unread.add(unread.UNKNOWN, conversation)
        with store.engine.begin() as db:
            store.write(db, conversation, touched=time.time())


def _save(store: Store, message: Message, reply: Reply) -> None:
    """So that whatever deletes a conversation finds this one, and any file that is left."""
    conversation = store.load(message.conversation)
    conversation.team = message.team or conversation.team
    unread.missed(message.attachments, conversation)
    if message.may_have_files and not message.attachments:
        unread.add(unread.UNKNOWN, conversation)  # the failure may have been in finding them
    happened = accounts.events(message, reply, conversation.seen, conversation)
    store.commit(conversation, {message.id: reply.model_dump_json()}, happened)
