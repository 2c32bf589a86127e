"""Where Teams keeps attachments from the bot: explain that once, and offer the upload page."""

from analysis.results import Note
from bot.conversation.message import Attachment, Message
from bot.storage.conversation import Conversation
from bot.storage.conversations import digest
from bot.storage.options import Options
from cards.reply import Reply

BLIND = "message_permission"
"""The bot cannot tell whether a message has a file."""
SHUT_OUT, SHUT_OUT_AGAIN = "file_permission", "file_permission_again"
"""It sees the file and cannot open it, so it never answers from another."""
WANT_A_FILE = {"no_file", "attachments_unseen", "replay_lacks_files"}


def worth_telling(message: Message, options: Options, reply: Reply) -> list[Attachment]:
    """The message's attachments, less the explanations that have been given."""
    was_blind, attachments = bool(options.told_blind), []
    if not any(_refusal(each) == BLIND for each in message.attachments):
        if message.epoch is None:  # a press is not looked up, and so shows nothing
            options.told_blind = []
    elif (member := digest(message.member)) not in options.told_blind:
        options.told_blind.append(member)
        # A newcomer may well have attached a file, and take the answer to be from that.
        reply.notes += [Note.of("attachments_unseen")] if was_blind else []
    for each in message.attachments:
        if _refusal(each) == SHUT_OUT:
            note = Note.of(SHUT_OUT_AGAIN if options.was_shut_out else SHUT_OUT)
            attachments.append(each.model_copy(update={"content": note}))
            options.was_shut_out = True
        elif not (was_blind and _refusal(each) == BLIND):
            attachments.append(each)
    return attachments


def offer_upload(conversation: Conversation, reply: Reply) -> None:
    keys, is_blind = {each.key for each in reply.problems}, conversation.options.told_blind
    needs_file = keys & {BLIND, SHUT_OUT, SHUT_OUT_AGAIN} or (is_blind and keys & WANT_A_FILE)
    if needs_file or reply.command == "upload":
        reply.offers.append("upload_page")
    elif is_blind and "follow_up" in reply.offers:
        reply.offers.append("upload")


def _refusal(attachment: Attachment) -> str:
    return attachment.content.key if isinstance(attachment.content, Note) else ""
