"""`remember` and `terms`: a channel's or chat's own definitions."""

import re
from collections.abc import Sequence

from analysis.results import Answer, Note, Problem
from bot.conversation.message import Message
from bot.storage.shared import Shelf, Term
from cards.reply import Act, Item, Reply

MOST_TERMS, LONGEST_TERM = 25, 300
_SUBJECT = re.compile(
    r"(?:(?:our|the|an?|we call) )?(.+?)"
    r"(?:\s*[=:：]|\s(?:is|are|means?|starts?|begins?|ends?|runs?|counts?)\b"
    r"|とは|は|(?:은|는|이란|란) )"
)


def remember(text: str, message: Message, shelf: Shelf[Term], reply: Reply) -> None:
    if not text:
        raise Problem("remember_what")
    if len(text) > LONGEST_TERM:
        raise Problem("term_too_long", limit=LONGEST_TERM)
    others = [each for each in shelf.all() if each.name.casefold() != text.casefold()]
    if len(others) >= MOST_TERMS:
        raise Problem("too_many_terms", limit=MOST_TERMS)
    shelf.put(Term(id=message.id, name=text, by=message.sender, day=message.day))
    reply.said.append(Note.of("term_kept", text=text))
    if rivals := [each for each in others if _subject(each.name) == _subject(text) != ""]:
        reply.said.append(Note.of("term_rivals"))
        reply.items = list(map(_item, rivals))


def manage(message: Message, shelf: Shelf[Term], reply: Reply) -> None:
    if message.act == "delete" and (term := shelf.with_id(message.about)):
        shelf.delete(term)
        reply.said.append(Note.of("term_deleted", text=term.name))
    elif message.act:
        reply.problems.append(Note.of("already_gone"))
    reply.items = list(map(_item, shelf.all()))
    reply.said.append(Note.of("terms_listed" if reply.items else "no_terms"))


def added_by(name: str, day: str) -> Note:
    return Note.of("added_by" if name else "added_on", name=name[:80], day=day)


def relied_on(terms: Sequence[str], question: str, answer: Answer) -> list[Note]:
    """Those that the model marked in its code, and those that the question or answer names."""
    marks = re.findall(r"(?im)#\s*terms?\b([\d, ]+)", answer.code or "")
    numbers = set(re.findall(r"\d+", " ".join(marks)))
    said = f"{question}\n{answer.text}".casefold()
    return [
        Note.of("term_used", text=text)
        for number, text in enumerate(terms, 1)
        if str(number) in numbers or _is_named(text, said)
    ]


def stands(term: str, terms: Sequence[str]) -> bool:
    """False once it is deleted, or a later one is on the same subject."""
    later = terms[terms.index(term) + 1 :] if term in terms else None
    return later is not None and not any(_subject(x) == _subject(term) != "" for x in later)


def _item(term: Term) -> Item:
    delete = Act(title=Note.of("delete"), words="terms", act="delete", about=term.id)
    text = Note.of("headline_text", text=term.name)
    return Item(text=text, notes=[added_by(term.by, str(term.day))], acts=[delete])


def _is_named(term: str, said: str) -> bool:
    subject = _subject(term)
    return bool(subject and re.search(rf"(?<![a-z]){re.escape(subject)}s?(?![a-z])", said))


def _subject(term: str) -> str:
    found = _SUBJECT.match(term.casefold())
    return found[1].strip("\"'“”「」").removesuffix("s") if found else ""
