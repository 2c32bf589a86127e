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
    """A new definition of something takes the place of the old, or the model would have both."""
    if not text:
        raise Problem("remember_what")
    if len(text) > LONGEST_TERM:
        raise Problem("term_too_long", limit=LONGEST_TERM)
    others = [each for each in shelf.all() if each.name.casefold() != text.casefold()]
    replaced = [each for each in others if _opening(text) and _opening(each.name) == _opening(text)]
    if len(others) - len(replaced) >= MOST_TERMS:
        raise Problem("too_many_terms", limit=MOST_TERMS)
    shelf.put(Term(id=message.id, name=text, by=message.sender, day=message.day))
    reply.said.append(Note.of("term_kept", text=text))
    for each in replaced:
        shelf.delete(each)
        reply.said.append(Note.of("term_replaced", text=each.name))


def manage(message: Message, shelf: Shelf[Term], reply: Reply) -> None:
    if message.act == "delete" and (term := shelf.with_id(message.about)):
        shelf.delete(term)
        reply.said.append(Note.of("term_deleted", text=term.name))
    elif message.act:
        reply.problems.append(Note.of("already_gone"))
    reply.items = [
        Item(
            text=Note.of("headline_text", text=each.name),
            notes=[added_by(each.by, str(each.day))],
            acts=[Act(title=Note.of("delete"), words="terms", act="delete", about=each.id)],
        )
        for each in shelf.all()
    ]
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


def _is_named(term: str, said: str) -> bool:
    found = _SUBJECT.match(term.casefold())
    subject = found[1].strip("\"'“”「」").removesuffix("s") if found else ""
    return bool(subject and re.search(rf"(?<![a-z]){re.escape(subject)}s?(?![a-z])", said))


def _opening(term: str) -> str:
    """Only where that leaves no doubt: "refunds are negative" and "refunds are late" both stand."""
    found = _SUBJECT.match(term.casefold())
    verb = found[0][found.end(1) :].strip() if found else ""
    return (
        f"{found[1]} {verb}" if found and verb in ("=", "means", "starts", "begins", "ends") else ""
    )
