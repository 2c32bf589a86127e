"""Count what went wrong, from nothing but what the Connector and the model were sent."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from tests.standins.teams import WORKING, Card

TICKET = re.compile(r"\bc\d+q\d+\b")
FIGURE = re.compile(r"\d[\d,]*\.\d\d")
STATED = re.compile(rf"The amount is ({FIGURE.pattern})")
IMAGE = re.compile(r"data:image/[^\"]+")

FORBIDDEN = (
    "lost",
    "answered twice",
    "out of order",
    "crossed",
    "wrong figures",
    "error cards without Try again",
    "cards that reply to no question",
)
# A process does not know what the one before it has just sent. It waits for as long as a 429 says.
ALLOWED = ("error cards with Try again", "spare working cards", "sends over the rate limits")


@dataclass(frozen=True)
class Question:
    conversation: str
    id: str
    """Its activity's."""
    ticket: str
    """A word in its text that no other question has."""
    figure: str
    """The right answer, without separators. No other question has it."""


def judge(questions, posts, requests, throttled):
    """The cases of each kind. `questions` are in the order in which they were asked."""
    found = {kind: [] for kind in FORBIDDEN + ALLOWED}
    replies, conversations = defaultdict(list), defaultdict(list)
    for post in posts:
        replies[post.conversation, post.parent].append(post)
    for question in questions:
        conversations[question.conversation].append(question)
    cards = {each: replies.pop((each.conversation, each.id), []) for each in questions}
    for kind, case in [
        *(case for each in questions for case in _cards(each, cards[each])),
        *(case for asked in conversations.values() for case in _order(asked, cards)),
        *_histories(conversations, cards, requests),
        *_crossings(questions, posts, requests),
    ]:
        found[kind].append(case)
    found["cards that reply to no question"] = [x.id for left in replies.values() for x in left]
    found = {kind: list(dict.fromkeys(cases)) for kind, cases in found.items()}
    return found | {"sends over the rate limits": ["429"] * throttled}


def passes(found):
    return not any(cases for kind, cases in found.items() if kind not in ALLOWED)


def is_final(card):
    return not Card(card).text.endswith(WORKING)


def delivered(posts):
    """When the first final card arrived, if one did."""
    versions = (each for post in posts for each in zip(post.times, post.cards, strict=False))
    return min((at for at, card in versions if is_final(card)), default=None)


def _problems(card):
    return [run["text"] for run in Card(card).all("TextRun") if run.get("color") == "Attention"]


def _is_answered(posts):
    return any(is_final(post.cards[-1]) and not _problems(post.cards[-1]) for post in posts)


def _cards(question, posts):
    """Replacing a card with itself, as a repeated update does, shows nobody a second one."""
    ticket = question.ticket
    working = [post for post in posts if not is_final(post.cards[-1])]
    if len(working) == len(posts):
        yield "lost", ticket
    else:
        yield from (("spare working cards", f"{ticket} {post.id}") for post in working)
    if sum(any(map(is_final, post.cards)) for post in posts) > 1:
        yield "answered twice", f"{ticket} has two final cards"
    for card in filter(is_final, (card for post in posts for card in post.cards)):
        if problems := _problems(card):
            way_on = "with" if "Try again" in Card(card).buttons else "without"
            yield f"error cards {way_on} Try again", f"{ticket}: {problems[0]}"
        elif (stated := _plain(STATED.findall(Card(card).text))) != {question.figure}:
            yield "wrong figures", f"{ticket} states {sorted(stated)}, not {question.figure}"


def _order(asked, cards):
    times = [(at, each.ticket) for each in asked if (at := delivered(cards[each])) is not None]
    for (first_at, first), (second_at, second) in pairwise(times):
        if second_at < first_at:
            yield "out of order", f"{second} was delivered before {first}"


def _histories(conversations, cards, requests):
    due = {}
    for asked in conversations.values():
        answered = []
        for question in asked:
            due[question.ticket] = list(answered)
            answered += [question.ticket] * _is_answered(cards[question])
    for tickets in filter(None, map(tickets_in, requests)):
        *earlier, now = tickets
        for ticket in tickets:
            if tickets.count(ticket) > 1:
                yield "answered twice", f"{ticket} is twice in a history"
        if [each for each in dict.fromkeys(earlier) if each != now] != due[now]:
            yield "out of order", f"{now} was asked after {earlier}, not {due[now]}"


def tickets_in(messages):
    """Of the questions, in order. The last is the one in hand."""
    said = (TICKET.search(each["content"]) for each in messages if each["role"] == "user")
    return [match[0] for match in said if match]


def _crossings(questions, posts, requests):
    owners = {word: x.conversation for x in questions for word in (x.ticket, x.figure)}
    texts = [
        (post.id, post.conversation, IMAGE.sub("", json.dumps(post.cards, ensure_ascii=False)))
        for post in posts
    ]
    for messages in requests:
        text = "\n".join(each["content"] for each in messages)
        texts += [(f"the request for {x}", owners[x], text) for x in tickets_in(messages)[-1:]]
    for where, conversation, text in texts:
        text = text.replace("\u200b", "")
        words = {*TICKET.findall(text), *_plain(FIGURE.findall(text))}
        if foreign := sorted(x for x in words if owners.get(x, conversation) != conversation):
            yield "crossed", f"{where} holds {foreign}"


def _plain(figures):
    return {figure.replace(",", "") for figure in figures}
