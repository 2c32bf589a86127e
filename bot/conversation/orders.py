"""Carry out the commands that run no code. Calls block: use a thread."""

import difflib
import re
from dataclasses import dataclass
from functools import cached_property

from analysis.results import Dataset, Note
from bot.conversation import choosing, saving, taking, terms
from bot.conversation.commands import naming
from bot.conversation.files import list_files
from bot.conversation.message import Message
from bot.replay.pairing import suits
from bot.storage.conversation import Conversation
from bot.storage.conversations import Store
from bot.storage.shared import Analysis, Shelf, Term
from cards.reply import Reply
from persona import Cast

MISSPELT = 0.85


@dataclass(frozen=True)
class Orders:
    store: Store
    cast: Cast
    max_turns: int
    requires_approval: bool
    message: Message
    conversation: Conversation
    reply: Reply

    @cached_property
    def terms(self) -> Shelf[Term]:
        return Shelf(self.store.engine, Term, self._place, self.message.team)

    @cached_property
    def analyses(self) -> Shelf[Analysis]:
        return Shelf(self.store.engine, Analysis, self._place, self.message.team)

    @cached_property
    def _saved(self) -> list[Analysis]:
        return self.analyses.all()

    @property
    def _place(self) -> str:
        return self.message.place or self.message.conversation

    def recognise(self) -> None:
        """Tell "run monthly" from "run a regression", by whether there is such a thing."""
        reply = self.reply
        verb, name = ("", "") if self.message.is_question else naming(reply.question)
        if not verb:
            return
        names = [x.name for x in self._saved] if verb == "run" else self.cast.everyone()
        is_near = difflib.get_close_matches(
            name.casefold(), [x.casefold() for x in names], 1, MISSPELT
        )
        if is_near or (verb == "run" and self.analysis_in(name)):
            reply.command, reply.question = f"{verb} {name}", ""

    def analysis_in(self, words: str) -> Analysis | None:
        """By its name, which "again" or "on april.csv" may follow."""
        for each in sorted(self._saved, key=lambda each: -len(each.name)):
            if re.fullmatch(
                rf"(the )?{re.escape(each.name)}(,? (again|on|for|with|please)\b.*)?", words, re.I
            ):
                return each
        return None

    def obey(self) -> None:
        """A command, or a message with nothing but files."""
        store, message, reply = self.store, self.message, self.reply
        options, (verb, _, rest) = self.conversation.options, reply.command.partition(" ")
        {
            "persona": lambda: choosing.persona(rest.casefold(), options, reply, self.cast),
            "approve": lambda: choosing.approve(rest, options, reply, self.requires_approval),
            "download": lambda: taking.download(store, message.conversation, message.about, reply),
            "report": lambda: taking.report(store, message.conversation, message.id, reply),
            "upload": lambda: reply.said.append(Note.of("upload_offered")),
            "remember": lambda: terms.remember(rest, message, self.terms, reply),
            "terms": lambda: terms.manage(message, self.terms, reply),
            "save": lambda: saving.save(rest, message, store, self.analyses, reply),
            "saved": lambda: saving.manage(message, self.analyses, reply),
            "run": lambda: saving.manage(message, self.analyses, reply),
        }.get(verb, self._orient)()

    def offer_analyses(self, new: list[Dataset]) -> None:
        self.reply.ideas[:0] = [
            Note.of("idea_run", name=each.name, on=f" on {suited[0].name}" * (len(suited) == 1))
            for each in reversed(self.analyses.all())
            if (suited := [file for file in new if suits(each.plan, file)])
        ]

    def _orient(self) -> None:
        """Say where the conversation stands, and offer the next step."""
        conversation, reply = self.conversation, self.reply
        is_silent = not (reply.files or reply.problems or reply.said)
        if reply.command == "reset":
            conversation.reset()
            reply.said.append(Note.of("was_reset"))
        elif reply.command == "files":
            list_files(conversation, reply)
        elif is_silent and not reply.command and self.message.epoch is not None:
            reply.said.append(Note.of("empty_box"))
        elif is_silent and not reply.command and conversation.options.told_blind:
            reply.problems.append(Note.of("attachments_unseen"))
        elif is_silent or reply.command == "help":
            reply.said.append(Note.of("help", used=conversation.used, limit=self.max_turns))
        if conversation.datasets:
            reply.offers.append("follow_up")
        elif not reply.problems:
            reply.offers.append("example")
