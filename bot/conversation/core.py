"""One turn: a Message comes in, the conversation changes, and a Reply goes out."""

import asyncio
from dataclasses import dataclass

from analysis.model import Model
from analysis.results import Dataset, Note, Problem, Progress, at_hand, current, unwatched
from analysis.runner import Runner
from analysis.transcript import Transcript
from bot.conversation import access, choosing, kept, taking
from bot.conversation.commands import command_in
from bot.conversation.corrections import Correction, correct, correction_in
from bot.conversation.files import described, example, list_files, take_in
from bot.conversation.message import Message
from bot.conversation.questions import Asking
from bot.storage.conversations import Conversation, Store
from cards.reply import Reply
from cards.wording import ENGLISH, speaking, word
from persona import Cast, Persona


@dataclass(frozen=True)
class Core:
    """The caller runs a conversation's messages one at a time."""

    store: Store
    runner: Runner
    model: Model
    cast: Cast
    max_turns: int
    max_files: int
    requires_approval: bool

    async def handle(self, message: Message, progress: Progress = unwatched) -> Reply:
        """Safe to repeat after a crash: a message changes its conversation only once."""
        if earlier := await asyncio.to_thread(self.store.reply_to, message.id):
            return earlier
        conversation, persona = await asyncio.to_thread(self.open, message.conversation)
        reply = blank_reply(message)
        approves = self.requires_approval or conversation.options.approve
        asking = Asking(
            self.runner,
            self.model,
            self.max_turns,
            approves,
            persona,
            conversation,
            reply,
            progress,
        )
        try:
            with speaking(ENGLISH):  # what is worded here is for the model
                await self._respond(message, asking)
        except Problem as problem:
            reply.problems.append(problem.note)
        if reply.is_by_model and self.model.is_local:
            reply.notes.insert(0, Note.of("from_local_model", name=self.model.name))
        reply.epoch = conversation.epoch
        await asyncio.to_thread(self.store.save, conversation, message.id, reply)
        return reply

    def open(self, key: str) -> tuple[Conversation, Persona]:
        """It blocks."""
        conversation = self.store.load(key)
        return conversation, self.cast.choose(conversation.options.persona)[1]

    async def _respond(self, message: Message, asking: Asking) -> None:
        conversation, reply = asking.conversation, asking.reply
        if message.epoch not in (None, conversation.epoch):
            raise Problem("old_button")
        if message.decision:
            return await asking.decide(message)
        if reply.command == "forget":
            conversation.forget(each.ref for each in message.attachments)
            return reply.said.append(Note.of("was_forgotten"))
        new = await self._take_in(message, conversation, reply, asking.progress)
        reply.files = described(new)
        if reply.question:
            await asking.ask(message)
        else:
            self._read_ahead(new, asking)
            await asyncio.to_thread(self._obey, message, conversation, reply)
        access.offer_upload(conversation, reply)

    async def _take_in(
        self, message: Message, conversation: Conversation, reply: Reply, progress: Progress
    ) -> list[Dataset]:
        """The files to show: those that are new, and one that was corrected."""
        attachments = access.worth_telling(message, conversation.options, reply)
        if reply.command == "example" and not attachments:
            attachments = example(conversation, reply)
        new = await take_in(attachments, conversation, reply, self.runner, self.max_files, progress)
        if (correction := correction_in(message.text)) and not reply.problems:
            progress(Note.of("step_reading_again"))
            new += await self._correct(correction, conversation, reply)
        return current(new)

    async def _correct(
        self, correction: Correction, conversation: Conversation, reply: Reply
    ) -> list[Dataset]:
        target = conversation.new_table_path()
        try:
            changed = await correct(conversation.datasets, correction, self.runner, target)
        except Problem as problem:
            reply.problems.append(problem.note)
            return []
        key = "was_read_again" if correction.choice else "main_table_changed"
        reply.said.append(Note.of(key, choice=correction.choice, name=changed.main))
        reply.said += kept.out_of_date(conversation) if correction.choice else []
        if conversation.turns:
            reply.said.append(Note.of("earlier_answers_stand"))
            reply.last_question = conversation.turns[-1].question
        return [changed]

    def _read_ahead(self, new: list[Dataset], asking: Asking) -> None:
        if new and self.model.is_local:
            datasets = at_hand(asking.conversation.datasets)
            start = Transcript(self.model, asking.persona.voice, [], datasets, word)
            self.model.read_ahead(start.messages())

    def _obey(self, message: Message, conversation: Conversation, reply: Reply) -> None:
        """A command, or a message with nothing but files. It blocks."""
        match reply.command.partition(" "):
            case "persona", _, name:
                choosing.persona(name, conversation.options, reply, self.cast)
            case "approve", _, state:
                choosing.approve(state, conversation.options, reply, self.requires_approval)
            case "download", _, _:
                taking.download(self.store, conversation.key, message.about, reply)
            case "report", _, _:
                taking.report(self.store, conversation.key, message.id, reply)
            case "upload", _, _:
                reply.said.append(Note.of("upload_offered"))
            case _:
                self._orient(message, conversation, reply)

    def _orient(self, message: Message, conversation: Conversation, reply: Reply) -> None:
        """Say where the conversation stands, and offer the next step."""
        is_silent = not (reply.files or reply.problems or reply.said)
        if reply.command == "reset":
            conversation.reset()
            reply.said.append(Note.of("was_reset"))
        elif reply.command == "files":
            list_files(conversation, reply)
        elif is_silent and not reply.command and message.epoch is not None:
            reply.said.append(Note.of("empty_box"))
        elif is_silent or reply.command == "help":
            reply.said.append(Note.of("help", used=len(conversation.turns), limit=self.max_turns))
        if conversation.datasets:
            reply.offers.append("follow_up")
        elif not reply.problems:
            reply.offers.append("example")


def blank_reply(message: Message) -> Reply:
    """A reply that so far only says what it is a reply to."""
    attached = [each.name for each in message.attachments if each.name]
    reply = Reply(attached=attached, language=message.language)
    if not message.decision:
        reply.command = command_in(message.text) or ""
        reply.question, reply.asker = ("", "") if reply.command else (message.text, message.sender)
    return reply


def apology(message: Message) -> Reply:
    """For a failure that nobody foresaw. Its reference leads to the log."""
    reply = blank_reply(message)
    reply.problems.append(Note.of("unexpected", reference=message.id[:8]))
    return reply
