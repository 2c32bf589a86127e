"""Put a question to the analyst, within the turn cap, and with its asker's approval if wanted."""

from dataclasses import dataclass
from datetime import UTC, datetime

from analysis.analyst import Inquiry
from analysis.checks.doubts import Withheld
from analysis.checks.runs import Result
from analysis.model import Model
from analysis.prompts import recap
from analysis.results import Dataset, Note, Problem, Progress, at_hand, current, tables_in
from analysis.runner import Runner
from analysis.running import Question
from analysis.steps import Unapproved
from analysis.transcript import Transcript
from bot.conversation import approval, kept, terms, unread
from bot.conversation.clock import noon
from bot.conversation.corrections import doubtful_readings
from bot.conversation.failures import OF_THE_QUESTION
from bot.conversation.history import as_typed, clean_recap, exchange
from bot.conversation.message import Message
from bot.storage.conversation import Conversation, Turn
from bot.storage.options import Waiting
from cards import ideas
from cards.reply import Act, Item, Reply
from cards.wording import word
from persona import Persona

LONGEST_QUESTION = 4000


@dataclass(frozen=True)
class Asking:
    """One message's dealings with the analyst. It fills `reply` in."""

    runner: Runner
    model: Model
    max_turns: int
    needs_approval: bool
    persona: Persona
    spent: Note | None
    """Why the model may not be asked today."""
    terms: list[str]
    conversation: Conversation
    reply: Reply
    progress: Progress

    def question_of(self, message: Message, hint: str = "", adapts: str = "") -> Waiting:
        return Waiting(
            id=message.id,
            member=message.member,
            sender=message.sender,
            day=message.day,
            zone=message.zone,
            question=message.text,
            turns=len(self.conversation.turns),
            files=approval.marks(at_hand(self.conversation.datasets)),
            hint=hint,
            adapts=adapts,
            periods=message.boxes,
        )

    async def ask(self, message: Message, hint: str = "", adapts: str = "") -> None:
        if self._may_ask():
            await self._pursue(self.question_of(message, hint, adapts), self.needs_approval)

    def settle(self, message: Message) -> Waiting | None:
        """What is to go on after a decision: nothing, if it was to cancel."""
        asked, reply = approval.decided_by(message, self.conversation), self.reply
        self.conversation.waiting.remove(asked)
        # A new id, or a second press of Run would approve the next code unseen.
        changes: dict[str, object] = {"id": message.id}
        if is_change := message.decision == "change" and not asked.saved:
            changes["question"] = f"{asked.question}\n{message.text}"
            changes["steps"] = asked.steps.changed(message.text)
        asked = asked.model_copy(update=changes)
        if asked.saved:
            reply.command = asked.question
        else:
            reply.question = asked.question
        reply.asker, reply.files, reply.notes = asked.sender, asked.shown, list(asked.notes)
        if message.decision == "run" or is_change:
            return asked
        reply.said.append(Note.of("was_cancelled"))
        return None

    async def resume(self, asked: Waiting) -> None:
        if self._may_ask():
            await self._pursue(asked, needs_approval=True)

    def read_ahead(self, new: list[Dataset]) -> None:
        if new and self.model.is_local:
            datasets, now = at_hand(self.conversation.datasets), datetime.now(UTC)
            start = Question([], datasets, now, self.conversation.new_table_path, self.terms)
            self.model.read_ahead(
                Transcript(self.model, self.persona.voice, start, word).messages()
            )

    def _may_ask(self) -> bool:
        """If not, the reply says why."""
        reply = self.reply
        if len(reply.question) > LONGEST_QUESTION:
            reply.problems.append(Note.of("question_too_long", limit=LONGEST_QUESTION))
        elif self.conversation.used >= self.max_turns:
            reply.parting, reply.offers = self.persona.lines(reply.language).refusal, ["reset"]
        elif self.spent:
            reply.problems.append(self.spent)
        elif reply.problems:
            # An answer from the other files could pass for an answer from the missing one.
            reply.offers += ["ask_anyway"] if self.conversation.datasets else []
        else:
            return True
        return False

    async def _pursue(self, asked: Waiting, needs_approval: bool) -> None:
        conversation, reply = self.conversation, self.reply
        if self.model.hides_cells:
            asked = asked.model_copy(update={"question": as_typed(asked.question, conversation)})
        try:
            await self._inquire(asked, needs_approval)
        except Withheld as withheld:  # it counts, so that "I mean the first one" can follow
            reply.problems.append(withheld.note)
            reply.meant = [] if self.model.hides_cells else withheld.meant  # a press sends a cell
            self._record(asked, word(withheld.note))
        except Problem as problem:
            reply.problems.append(problem.note)
            reply.offers += ["ask_again"] if problem.note.key in OF_THE_QUESTION else []
            reply.offers += ["example"] if problem.note.key == "no_file" else []

    async def _inquire(self, asked: Waiting, needs_approval: bool) -> None:
        question, reply = self._as_put(asked), self.reply
        inquiry = Inquiry(
            self.model, self.runner, self.persona.voice, question, word, self.progress
        )
        try:
            result = await inquiry.answer(asked.steps if needs_approval else None)
        except Unapproved as stop:
            so_far = {"steps": stop.steps, "files": approval.marks(question.datasets)}
            asked = asked.model_copy(update=so_far)
            reply.proposal = approval.propose(asked, stop.code, self.conversation, reply)
            return
        finally:
            reply.model_calls = inquiry.model_calls
        self._show(result)
        written = inquiry.steps.replies[0]  # a later one has no place in a server's cache
        self._record(asked, recap(result.answer, word, written), written)
        reply.items += [_keeping(asked)] if asked.adapts and result.answer.recipe else []

    def _as_put(self, asked: Waiting) -> Question:
        conversation, hides = self.conversation, self.model.hides_cells
        turns = conversation.turns[: asked.turns]
        return Question(
            exchange=exchange(turns, asked, current(conversation.datasets), hides_cells=hides),
            datasets=approval.files_of(asked, conversation),
            now=noon(asked.day, asked.zone),
            new_path=conversation.new_table_path,
            terms=self.terms,
            hint=asked.hint,
            unread=unread.names(conversation),
        )

    def _show(self, result: Result) -> None:
        reply, answer, datasets = self.reply, result.answer, at_hand(self.conversation.datasets)
        named = [each for each in datasets if not (each.is_kept and self.model.hides_cells)]
        reply.answer, reply.ideas = answer, ideas.after(answer, tables_in(named))
        doubts = doubtful_readings(answer, datasets) + kept.cautions(answer, datasets)
        reply.notes += [] if reply.files else doubts
        reply.notes += terms.relied_on(self.terms, reply.question, answer)
        reply.notes += kept.carry(result, doubts, self.conversation)
        reply.notes += [] if datasets else [Note.of("no_files")]

    def _record(self, asked: Waiting, said: str, written: str = "") -> None:
        """`said` is the assistant's turn, unless cells are hidden."""
        conversation, reply = self.conversation, self.reply
        earlier = {each.path.stem for each in at_hand(conversation.datasets) if each.is_earlier}
        sources = reply.answer.sources if reply.answer else []
        used = " ".join(each.version for each in sources if each.version not in earlier)
        said = clean_recap(reply.answer, written) if self.model.hides_cells else said
        turn = Turn(asked.sender, asked.day, asked.question, said, asked.zone, used)
        conversation.turns.append(turn)
        if conversation.used == self.max_turns:
            reply.parting, reply.offers = self.persona.lines(reply.language).closing, ["reset"]
        else:
            reply.offers.append("follow_up")


def _keeping(asked: Waiting) -> Item:
    about = f"{asked.adapts} {asked.id}"
    return Item(acts=[Act(title=Note.of("keep_adapted"), words="saved", act="keep", about=about)])
