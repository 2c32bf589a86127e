"""Lists and forms in a card: personas, terms, saved analyses and the steps of a replay."""

from collections.abc import Iterator

from cards.controls import button_rows
from cards.elements import Json, actions, beside, small, submit, text
from cards.reply import Act, Form, Item
from cards.wording import clip, say, word


def item(one: Item, epoch: int | None, letters: int) -> Json:
    """`letters` is the most of each line."""
    parts = [small(clip(one.label, letters))] if one.label else []
    if one.text:
        parts.append(text(clip(word(one.text), letters), spacing="None", weight="Bolder"))
    for notes, colour in [(one.problems, "Attention"), (one.cautions, "Warning")]:
        parts += [text(clip(word(x), letters), spacing="None", color=colour) for x in notes]
    if one.notes:
        parts.append(small(clip(say("join_sentences").join(map(word, one.notes)), letters), "None"))
    parts += button_rows([_press(each, epoch) for each in one.acts])
    return {"type": "Container", "separator": True, "items": parts}


def form(asked: Form, epoch: int | None) -> Iterator[Json]:
    # A toggle's title may be read as Markdown, so the member's words stand beside it.
    for place, (name, label) in enumerate(asked.ticks.items(), 1):
        title = say("keep_step", number=place)
        tick = {"type": "Input.Toggle", "id": f"tick:{name}", "title": title, "value": "true"}
        yield beside(("auto", tick), ("stretch", text(label)), spacing="Small")
    yield from [text(say("periods_in_code"), spacing="Medium")] if asked.boxes else []
    for name, value in asked.boxes.items():
        box = {"type": "Input.Text", "id": f"box:{name}", "value": value, "spacing": "Small"}
        yield box | {"label": say("period_box", period=name)}
    yield actions(_press(asked.act, epoch) | {"associatedInputs": "auto"})
    yield from [small(word(asked.small_print))] if asked.small_print else []


def _press(act: Act, epoch: int | None) -> Json:
    more = {"act": act.act, "about": act.about} if act.act else {}
    return submit(word(act.title), action="ask", question=act.words, epoch=epoch, **more)
