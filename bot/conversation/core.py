"""One turn: a Message comes in, the conversation changes, and a Reply goes out."""

import asyncio
from dataclasses import dataclass

from analysis.analyst import Inquiry
from analysis.model import Model
from analysis.prompts import recap
from analysis.results import File, Note, Problem, assumptions
from analysis.runner import Runner
from bot.conversation.commands import command_in
from bot.conversation.files import current, take_in
from bot.conversation.history import messages_array
from bot.conversation.message import Message
from bot.storage.conversations import Conversation, Store, Turn
from cards.reply import Reply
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

    async def handle(self, message: Message) -> Reply:
        """Safe to repeat after a crash: a message changes its conversation only once."""
        if earlier := await asyncio.to_thread(self.store.reply_to, message.id):
            return earlier
        conversation = await asyncio.to_thread(self.store.load, message.conversation)
        reply = Reply()
        await self._respond(message, conversation, reply)
        reply.epoch = conversation.epoch
        await asyncio.to_thread(self.store.save, conversation, message.id, reply)
        return reply

    async def _respond(self, message: Message, conversation: Conversation, reply: Reply) -> None:
        command = command_in(message.text)
        if not command:
            reply.question, reply.asker = message.text, message.sender
        if message.epoch not in (None, conversation.epoch):
            reply.problems.append(Note.of("old_button"))
            return
        if command == "forget":
            conversation.forget(each.ref for each in message.attachments)
            reply.said.append(Note.of("was_forgotten"))
            return
        new = await take_in(message.attachments, conversation, reply, self.runner, self.max_files)
        if reply.question:
            reply.notes += assumptions(new)
            await self._question(message, conversation, reply)
            return
        shown = current(conversation.datasets) if command == "files" else new
        reply.files = [File(name=each.name, profile=each.profile) for each in shown]
        if command == "reset":
            conversation.reset()
            reply.said.append(Note.of("was_reset"))
        elif command == "files":
            reply.said += [] if reply.files else [Note.of("no_files")]
        elif not command and message.epoch is not None:
            reply.said.append(Note.of("empty_box"))
        elif command == "help" or not (reply.files or reply.problems):
            reply.said.append(Note.of("help", used=len(conversation.turns), limit=self.max_turns))
        if conversation.datasets:
            reply.offers.append("follow_up")

    async def _question(self, message: Message, conversation: Conversation, reply: Reply) -> None:
        if len(message.text) > LONGEST_QUESTION:
            reply.problems.append(Note.of("question_too_long", limit=LONGEST_QUESTION))
        elif len(conversation.turns) >= self.max_turns:
            reply.parting, reply.offers = self.persona.refusal, ["reset"]
        elif reply.problems:
            # An answer from the other files could pass for an answer from the missing one.
            reply.offers = ["ask_anyway"] if conversation.datasets else []
        else:
            await self._ask(message, conversation, reply)

    async def _ask(self, message: Message, conversation: Conversation, reply: Reply) -> None:
        datasets = current(conversation.datasets)
        messages = messages_array(self.persona, datasets, conversation.turns, message)
        inquiry = Inquiry(self.model, self.runner, messages, datasets)
        try:
            reply.answer = await inquiry.answer()
        except Problem as problem:
            reply.problems.append(problem.note)
            reply.offers = ["ask_again"] if problem.note.key in WORTH_RETRYING else []
            return
        finally:
            reply.model_calls = inquiry.model_calls
        turn = Turn(message.sender, message.day, message.text, recap(reply.answer))
        conversation.turns.append(turn)
        reply.notes += [] if datasets else [Note.of("no_files")]
        if len(conversation.turns) == self.max_turns:
            reply.parting, reply.offers = self.persona.closing, ["reset"]
        else:
            reply.offers = ["follow_up"]
