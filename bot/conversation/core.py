"""One turn: a Message comes in, the conversation changes, and a Reply goes out."""

import asyncio
from dataclasses import dataclass

from analysis.analyst import Inquiry
from analysis.checks.doubts import Withheld
from analysis.checks.runs import Result
from analysis.model import Model
from analysis.prompts import recap
from analysis.results import Dataset, File, Note, Problem, Progress, current, unwatched
from analysis.runner import Runner
from analysis.running import Question
from analysis.transcript import Transcript
from bot.conversation import kept
from bot.conversation.clock import noon
from bot.conversation.commands import command_in
from bot.conversation.corrections import Correction, correct, correction_in, doubtful_readings
from bot.conversation.files import example, take_in
from bot.conversation.history import exchange
from bot.conversation.message import Message
from bot.storage.conversations import Conversation, Store, Turn
from cards.reply import Reply
from cards.wording import word
from persona import Persona

LONGEST_QUESTION = 4000
WORTH_RETRYING = {
    "model_busy",
    "model_down",
    "model_slow",
    "model_unfinished",
    "code_stopped_crash",
}


@dataclass(frozen=True)
class Core:
    """The caller runs a conversation's messages one at a time."""

    store: Store
    runner: Runner
    model: Model
    persona: Persona
    max_turns: int
    max_files: int

    async def handle(self, message: Message, progress: Progress = unwatched) -> Reply:
        """Safe to repeat after a crash: a message changes its conversation only once."""
        if earlier := await asyncio.to_thread(self.store.reply_to, message.id):
            return earlier
        conversation = await asyncio.to_thread(self.store.load, message.conversation)
        reply = blank_reply(message)
        await self._respond(message, conversation, reply, progress)
        if reply.model_calls and self.model.is_local:
            reply.notes.insert(0, Note.of("from_local_model", name=self.model.name))
        reply.epoch = conversation.epoch
        await asyncio.to_thread(self.store.save, conversation, message.id, reply)
        return reply

    async def _respond(
        self, message: Message, conversation: Conversation, reply: Reply, progress: Progress
    ) -> None:
        if message.epoch not in (None, conversation.epoch):
            reply.problems.append(Note.of("old_button"))
            return
        if reply.command == "forget":
            conversation.forget(each.ref for each in message.attachments)
            reply.said.append(Note.of("was_forgotten"))
            return
        attachments = list(message.attachments)
        if reply.command == "example" and not attachments:
            attachments = example(conversation, reply)
        new = await take_in(attachments, conversation, reply, self.runner, self.max_files, progress)
        if (correction := correction_in(message.text)) and not reply.problems:
            progress(Note.of("step_reading_again"))
            new = await self._correct(correction, conversation, reply, new)
        reply.files = _described(new)
        if not reply.question:
            self._without_question(message, conversation, reply, new)
        elif self._may_ask(conversation, reply):
            await self._ask(message, conversation, reply, progress)

    async def _correct(
        self, correction: Correction, conversation: Conversation, reply: Reply, new: list[Dataset]
    ) -> list[Dataset]:
        """The files to show: those that are new, and the one that was corrected."""
        target = conversation.new_table_path()
        try:
            changed = await correct(conversation.datasets, correction, self.runner, target)
        except Problem as problem:
            reply.problems.append(problem.note)
            return new
        key = "was_read_again" if correction.choice else "main_table_changed"
        reply.said.append(Note.of(key, choice=correction.choice, name=changed.main))
        reply.said += kept.out_of_date(conversation) if correction.choice else []
        if conversation.turns:
            reply.said.append(Note.of("earlier_answers_stand"))
            reply.last_question = conversation.turns[-1].question
        return current([*new, changed])

    def _without_question(
        self, message: Message, conversation: Conversation, reply: Reply, new: list[Dataset]
    ) -> None:
        command, datasets = reply.command, current(conversation.datasets)
        if new and self.model.is_local:
            start = Transcript(self.model, self.persona.voice, [], datasets, word)
            self.model.read_ahead(start.messages())
        if command == "reset":
            conversation.reset()
            reply.said.append(Note.of("was_reset"))
        elif command == "files":
            reply.files = _described(datasets)
            reply.notes += [why for each in datasets for why in each.unread]
            reply.said += [] if reply.files else [Note.of("no_files")]
        elif not command and message.epoch is not None:
            reply.said.append(Note.of("empty_box"))
        elif command == "help" or not (reply.files or reply.problems or reply.said):
            reply.said.append(Note.of("help", used=len(conversation.turns), limit=self.max_turns))
        if conversation.datasets:
            reply.offers.append("follow_up")
        elif not reply.problems:
            reply.offers.append("example")

    def _may_ask(self, conversation: Conversation, reply: Reply) -> bool:
        """If not, the reply says why."""
        if len(reply.question) > LONGEST_QUESTION:
            reply.problems.append(Note.of("question_too_long", limit=LONGEST_QUESTION))
        elif len(conversation.turns) >= self.max_turns:
            reply.parting, reply.offers = self.persona.refusal, ["reset"]
        elif reply.problems:
            # An answer from the other files could pass for an answer from the missing one.
            reply.offers = ["ask_anyway"] if conversation.datasets else []
        else:
            return True
        return False

    async def _ask(
        self, message: Message, conversation: Conversation, reply: Reply, progress: Progress
    ) -> None:
        datasets, now = current(conversation.datasets), noon(message.day, message.zone)
        so_far = exchange(conversation.turns, message, datasets)
        question = Question(so_far, datasets, now, conversation.new_table_path)
        inquiry = Inquiry(self.model, self.runner, self.persona.voice, question, word, progress)
        try:
            said = _answered(await inquiry.answer(), conversation, reply)
        except Withheld as withheld:  # it counts, so that "I mean the first one" can follow
            reply.problems.append(withheld.note)
            said, reply.meant = word(withheld.note), withheld.meant
        except Problem as problem:
            reply.problems.append(problem.note)
            reply.offers = ["ask_again"] if problem.note.key in WORTH_RETRYING else []
            reply.offers += ["example"] if problem.note.key == "no_file" else []
            return
        finally:
            reply.model_calls = inquiry.model_calls
        used = " ".join(each.version for each in reply.answer.sources) if reply.answer else ""
        turn = Turn(message.sender, message.day, message.text, said, message.zone, used)
        conversation.turns.append(turn)
        if len(conversation.turns) == self.max_turns:
            reply.parting, reply.offers = self.persona.closing, ["reset"]
        else:
            reply.offers = ["follow_up"]


def _answered(result: Result, conversation: Conversation, reply: Reply) -> str:
    """Returns the assistant's turn."""
    reply.answer, datasets = result.answer, current(conversation.datasets)
    doubts = doubtful_readings(result.answer, datasets) + kept.cautions(result.answer, datasets)
    reply.notes += ([] if reply.files else doubts) + kept.carry(result, doubts, conversation)
    reply.notes += [] if datasets else [Note.of("no_files")]
    return recap(result.answer, word)


def _described(datasets: list[Dataset]) -> list[File]:
    return [File(**{name: getattr(each, name) for name in File.model_fields}) for each in datasets]


def blank_reply(message: Message) -> Reply:
    """A reply that so far only says what it is a reply to."""
    attached = [each.name for each in message.attachments if each.name]
    if command := command_in(message.text):
        return Reply(command=command, attached=attached)
    return Reply(question=message.text, asker=message.sender, attached=attached)


def apology(message: Message) -> Reply:
    """For a failure that nobody foresaw. Its reference leads to the log."""
    reply = blank_reply(message)
    reply.problems.append(Note.of("unexpected", reference=message.id[:8]))
    return reply
