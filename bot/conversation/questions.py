"""Put a question to the analyst, within the turn cap, and with its asker's approval if wanted."""

from dataclasses import dataclass

from analysis.analyst import Inquiry
from analysis.checks.doubts import Withheld
from analysis.checks.runs import Result
from analysis.model import Model
from analysis.prompts import recap
from analysis.results import Note, Problem, Progress, at_hand, current, tables_in
from analysis.runner import Runner
from analysis.running import Question
from analysis.steps import Unapproved
from bot.conversation import approval, kept
from bot.conversation.clock import noon
from bot.conversation.corrections import doubtful_readings
from bot.conversation.history import exchange
from bot.conversation.message import Message
from bot.storage.conversations import Conversation, Turn
from bot.storage.options import Waiting
from cards import ideas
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
    "files_changed",
}


@dataclass(frozen=True)
class Asking:
    """One message's dealings with the analyst. It fills `reply` in."""

    runner: Runner
    model: Model
    max_turns: int
    needs_approval: bool
    persona: Persona
    conversation: Conversation
    reply: Reply
    progress: Progress

    async def ask(self, message: Message) -> None:
        asked = Waiting(
            id=message.id,
            member=message.member,
            sender=message.sender,
            day=message.day,
            zone=message.zone,
            question=message.text,
            turns=len(self.conversation.turns),
            files=approval.marks(at_hand(self.conversation.datasets)),
        )
        if self._may_ask():
            await self._pursue(asked, self.needs_approval)

    async def decide(self, message: Message) -> None:
        asked = approval.decided_by(message, self.conversation)
        self.conversation.waiting.remove(asked)
        # A new id, or a second press of Run would approve the next code unseen.
        changes: dict[str, object] = {"id": message.id}
        if message.decision == "change":
            changes["question"] = f"{asked.question}\n{message.text}"
            changes["steps"] = asked.steps.changed(message.text)
        asked = asked.model_copy(update=changes)
        self.reply.question, self.reply.asker = asked.question, asked.sender
        if message.decision == "cancel":
            self.reply.said.append(Note.of("was_cancelled"))
        elif self._may_ask():
            await self._pursue(asked, needs_approval=True)

    def _may_ask(self) -> bool:
        """If not, the reply says why."""
        reply = self.reply
        if len(reply.question) > LONGEST_QUESTION:
            reply.problems.append(Note.of("question_too_long", limit=LONGEST_QUESTION))
        elif len(self.conversation.turns) >= self.max_turns:
            reply.parting, reply.offers = self.persona.lines(reply.language).refusal, ["reset"]
        elif reply.problems:
            # An answer from the other files could pass for an answer from the missing one.
            reply.offers += ["ask_anyway"] if self.conversation.datasets else []
        else:
            return True
        return False

    async def _pursue(self, asked: Waiting, needs_approval: bool) -> None:
        reply = self.reply
        try:
            if result := await self._inquire(asked, needs_approval):
                self._record(asked, self._answered(result))
        except Withheld as withheld:  # it counts, so that "I mean the first one" can follow
            reply.problems.append(withheld.note)
            reply.meant = withheld.meant
            self._record(asked, word(withheld.note))
        except Problem as problem:
            reply.problems.append(problem.note)
            reply.offers += ["ask_again"] if problem.note.key in WORTH_RETRYING else []
            reply.offers += ["example"] if problem.note.key == "no_file" else []

    async def _inquire(self, asked: Waiting, needs_approval: bool) -> Result | None:
        """None if it has stopped for approval."""
        conversation = self.conversation
        datasets = approval.files_of(asked, conversation)
        so_far = exchange(conversation.turns[: asked.turns], asked, current(conversation.datasets))
        question = Question(
            so_far, datasets, noon(asked.day, asked.zone), conversation.new_table_path
        )
        inquiry = Inquiry(
            self.model, self.runner, self.persona.voice, question, word, self.progress
        )
        try:
            return await inquiry.answer(asked.steps if needs_approval else None)
        except Unapproved as stop:
            asked = asked.model_copy(update={"steps": stop.steps})
            self.reply.proposal = approval.propose(asked, stop.code, conversation)
            return None
        finally:
            self.reply.model_calls = inquiry.model_calls

    def _answered(self, result: Result) -> str:
        """Returns the assistant's turn."""
        reply, answer, datasets = self.reply, result.answer, at_hand(self.conversation.datasets)
        reply.answer, reply.ideas = answer, ideas.after(answer, tables_in(datasets))
        doubts = doubtful_readings(answer, datasets) + kept.cautions(answer, datasets)
        reply.notes += [] if reply.files else doubts
        reply.notes += kept.carry(result, doubts, self.conversation)
        reply.notes += [] if datasets else [Note.of("no_files")]
        return recap(answer, word)

    def _record(self, asked: Waiting, said: str) -> None:
        reply, turns = self.reply, self.conversation.turns
        earlier = {
            each.path.stem for each in at_hand(self.conversation.datasets) if each.is_earlier
        }
        sources = reply.answer.sources if reply.answer else []
        used = " ".join(each.version for each in sources if each.version not in earlier)
        turns.append(Turn(asked.sender, asked.day, asked.question, said, asked.zone, used))
        if len(turns) == self.max_turns:
            reply.parting, reply.offers = self.persona.lines(reply.language).closing, ["reset"]
        else:
            reply.offers.append("follow_up")
