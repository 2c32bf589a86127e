"""Take a message's attachments into its conversation, parsing each one once."""

from collections.abc import Iterator, Sequence

import examples
from analysis.results import Dataset, File, Note, Problem, Progress, at_hand, current
from analysis.runner import Runner
from bot.conversation import kept, unread
from bot.conversation.corrections import load_and_keep
from bot.conversation.failures import OF_THE_MESSAGE
from bot.conversation.message import Attachment
from bot.storage.conversation import Conversation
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
    had, new, failed = list(conversation.datasets), [], []
    for attachment in (each for each in attachments if each.ref not in conversation.seen):
        progress(Note.of("step_reading", name=attachment.name))
        try:
            dataset = await _load(attachment, conversation, runner, max_files)
            dataset = await _as_successor(dataset, conversation, reply, runner)
        except Problem as problem:
            failed.append((attachment, problem.note.about(attachment.name)))
            continue
        conversation.seen.add(attachment.ref)
        conversation.datasets.append(dataset)
        unread.arrived(dataset.name, conversation)
        new.append(dataset)
    for attachment, why in failed:
        if new and why.key in NO_TABLE:
            reply.notes.append(why)
        else:
            reply.problems.append(why)
            unread.missed([attachment], conversation)
        if _lasts(why, attachment):
            conversation.seen.add(attachment.ref)
    reply.problems += [why for each in new for why in each.unread]
    if new and (old := [each for each in had if _is_example(each) and each not in new]):
        # Its answers go too, or their figures could be repeated as the real file's.
        conversation.datasets.remove(old[0])
        conversation.reset()
        reply.notes.append(Note.of("example_cleared"))
    return new


def _lasts(why: Note, attachment: Attachment) -> bool:
    key = why.key
    return key in LASTING if isinstance(attachment.content, Note) else key not in OF_THE_MESSAGE


async def _as_successor(
    new: Dataset, conversation: Conversation, reply: Reply, runner: Runner
) -> Dataset:
    """What members have settled of the file of this name holds, where the same doubts arise."""
    if not (old := next((x for x in current(conversation.datasets) if x.name == new.name), None)):
        return new
    if old.digest == new.digest:  # people attach a file again to ask about it
        conversation.datasets.remove(old)
        reply.notes.append(Note.of("file_unchanged").about(new.name))
        return old
    reply.notes += [Note.of("file_replaced").about(new.name), *kept.out_of_date(conversation)]
    reply.ideas = [Note.of("idea_changes", name=new.name)]
    notes = [*new.notes, *(note for table in new.tables for note in table.notes)]
    doubts = {note.params.get("instead") for note in notes} | set(_same_headers(old, new))
    chosen = {name: [x for x in made if x in doubts] for name, made in old.choices.items()}
    if settled := sorted({choice for made in chosen.values() for choice in made}):
        target = conversation.new_table_path()
        new = await load_and_keep(runner, new.name, new.original, target, chosen)
        reply.notes.append(Note.of("read_as_before", choice=", ".join(settled)).about(new.name))
    has_main = old.is_main_chosen and any(each.name == old.main for each in new.tables)
    return new.model_copy(update={"main": old.main, "is_main_chosen": True}) if has_main else new


def _same_headers(old: Dataset, new: Dataset) -> Iterator[str]:
    """The choices of header that would start with the name that the old table starts with."""
    firsts = {table.name: table.columns[0].name for table in old.tables}
    for table in (each for each in new.tables if each.name in firsts):
        for choice, row in table.other_headers.items():
            if firsts[table.name].startswith(row.partition(" | ")[0].removesuffix("…")):
                yield choice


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
    if isinstance(content, Note):
        raise Problem.of(content)
    if sum(not each.is_kept for each in conversation.datasets) >= max_files:
        raise Problem("too_many_files", limit=max_files)
    return await load_and_keep(runner, attachment.name, content, conversation.new_table_path())
