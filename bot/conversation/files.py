"""Take a message's attachments into its conversation, parsing each one once."""

from collections.abc import Sequence

import examples
from analysis.results import Dataset, File, Note, Problem, Progress, at_hand, current
from analysis.runner import Runner
from bot.conversation import kept
from bot.conversation.corrections import load_and_keep
from bot.conversation.message import Attachment
from bot.storage.conversations import Conversation
from cards.reply import Reply

# Other failures to fetch a file may pass, so the file is tried again when it is next met.
LASTING = {"file_elsewhere", "file_gone", "file_too_large", "not_a_file"}
# Beside a table these are only illustrations, and no reason to hold its question back.
NO_TABLE = {"file_is_image", "file_is_pdf"}
EXAMPLE = "sheetmate-example.csv"


async def take_in(
    attachments: Sequence[Attachment],
    conversation: Conversation,
    reply: Reply,
    runner: Runner,
    max_files: int,
    progress: Progress,
) -> list[Dataset]:
    """The files that were added. What went wrong with the others goes into the reply."""
    had, missed = len(conversation.datasets), []
    for attachment in attachments:
        if attachment.ref in conversation.seen:
            continue
        progress(Note.of("step_reading", name=attachment.name))
        try:
            dataset = await _load(attachment, conversation, runner, max_files)
        except Problem as problem:
            reply.problems.append(problem.note.about(attachment.name))
            continue
        if any(each.name == dataset.name for each in conversation.datasets):
            reply.notes.append(Note.of("file_replaced").about(dataset.name))
            reply.notes += kept.out_of_date(conversation)
            reply.ideas = [Note.of("idea_changes", name=dataset.name)]
        conversation.datasets.append(dataset)
        missed += dataset.unread
    if new := conversation.datasets[had:]:
        reply.notes += [each for each in reply.problems if each.key in NO_TABLE]
        reply.problems = [each for each in reply.problems if each.key not in NO_TABLE]
    reply.problems += missed
    if new and (old := [d for d in conversation.datasets[:had] if _is_example(d)]):
        # Its answers go too, or their figures could be repeated as the real file's.
        conversation.datasets.remove(old[0])
        conversation.reset()
        reply.notes.append(Note.of("example_cleared"))
    return new


def list_files(conversation: Conversation, reply: Reply) -> None:
    datasets = current(conversation.datasets)
    reply.files = described(datasets)
    reply.notes += [why for each in datasets for why in each.unread]
    earlier = [each for each in at_hand(conversation.datasets) if each.is_earlier]
    reply.notes += [Note.of("earlier_at_hand", name=each.name) for each in earlier]
    reply.said += [] if reply.files else [Note.of("no_files")]


def described(datasets: Sequence[Dataset]) -> list[File]:
    return [File(**{name: getattr(each, name) for name in File.model_fields}) for each in datasets]


def _is_example(dataset: Dataset) -> bool:
    return dataset.name == EXAMPLE and not dataset.is_kept


def example(conversation: Conversation, reply: Reply) -> list[Attachment]:
    """Never beside real files, whose questions would then be answered from made-up rows."""
    if conversation.datasets:
        reply.said.append(Note.of("example_refused"))
        return []
    return [Attachment(ref=f"example-{conversation.epoch}", name=EXAMPLE, content=examples.FILE)]


async def _load(
    attachment: Attachment, conversation: Conversation, runner: Runner, max_files: int
) -> Dataset:
    content = attachment.content
    if not isinstance(content, Note) or content.key in LASTING:
        conversation.seen.add(attachment.ref)
    if isinstance(content, Note):
        raise Problem.of(content)
    if sum(not each.is_kept for each in conversation.datasets) >= max_files:
        raise Problem("too_many_files", limit=max_files)
    return await load_and_keep(runner, attachment.name, content, conversation.new_table_path())
