"""The buttons under a reply that say something for the person who presses them."""

from analysis.results import Note, main_table
from cards import ideas
from cards.readings import Button
from cards.reply import Reply
from cards.wording import clip, say, word

LONGEST_LEANED_ON = 1000


def offered(reply: Reply) -> list[Button]:
    upload = [Button(say("upload"), "upload")] if "upload" in reply.offers else []
    return _next_steps(reply) + upload


def _next_steps(reply: Reply) -> list[Button]:
    if reply.meant and not reply.parting:
        return [
            Button(
                say("ask_meant", value=clip(each, 40)),
                say("say_meant", question=reply.question, value=each),
            )
            for each in reply.meant
        ]
    if reply.last_question:
        return [
            Button(say("ask_last", question=clip(reply.last_question, 50)), reply.last_question)
        ]
    if "follow_up" in reply.offers:
        main = None if reply.question or reply.said else main_table(reply.files)
        notes = [*reply.ideas, *(ideas.first(main) if main else [])][: ideas.MOST]
        is_short = len(reply.question) <= LONGEST_LEANED_ON
        return [_suggestion(each, reply.question) for each in notes if is_short]
    asks = ("ask_again", "ask_anyway")
    plain = [each for each in reply.offers if not each.startswith("upload")]
    return [
        Button(
            say("show_help" if each == "help" else each), reply.question if each in asks else each
        )
        for each in plain
    ]


def _suggestion(idea: Note, question: str) -> Button:
    """The question goes along, since others may have been asked before this is pressed."""
    words = word(idea)
    if idea.key == "idea_run":
        return Button(clip(words, 60), f"/run {idea.params['name']}{idea.params['on']}")
    return Button(clip(words, 60), f"{question}\n{words}" if idea.key in ideas.LEANING else words)
