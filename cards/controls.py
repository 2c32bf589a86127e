"""The parts of a card that can be pressed or typed into."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from wcwidth import width

from cards import buttons, downloads
from cards.elements import Json, actions, beside, link, small, submit, text
from cards.readings import Button
from cards.reply import Proposal, Reply
from cards.wording import say

ACROSS, AROUND = 42, 5  # in letters: a phone's card, and a button's margins


@dataclass(frozen=True)
class Addresses:
    """Where a card's links lead. They are empty if the bot does not know its own address."""

    download: str = ""
    upload: str = ""
    message: str = ""
    """Whose reply the downloads are from."""
    hours: float = 0


def folds(parts: Mapping[str, list[Json]], suffix: str = "") -> Iterator[Json]:
    """One row of buttons, each of which opens its part and closes the others.

    `suffix` keeps the ids apart where a card has the same parts twice.
    """
    ids = {name: name + suffix for name, items in parts.items() if items}
    toggles = [
        {
            "type": "Action.ToggleVisibility",
            "title": say(name),
            "targetElements": [
                own,
                *({"elementId": each, "isVisible": False} for each in ids.values() if each != own),
            ],
        }
        for name, own in ids.items()
    ]
    yield from button_rows(toggles)
    for name, own in ids.items():
        box = {"type": "Container", "id": own, "isVisible": False, "style": "emphasis"}
        yield box | {"items": parts[name]}


def download_links(reply: Reply, addresses: Addresses) -> list[Json]:
    if not (addresses.download and (offered := downloads.offered(reply))):
        return []
    links = [link(each.title, f"{addresses.download}/{each.name}") for each in offered]
    again = reply.command if reply.command in ("report", "saved") else "download"
    renew = submit(
        say("new_links"), action="ask", question=again, about=addresses.message, epoch=reply.epoch
    )
    return [
        *button_rows(links),
        small(say("links_last", **_life(addresses))),
        actions(renew, spacing="Small"),
    ]


def decisions(proposal: Proposal, epoch: int | None) -> Iterator[Json]:
    def press(action: str) -> Json:
        return submit(say(f"decide_{action}"), action=action, about=proposal.id, epoch=epoch)

    yield actions(press("run"), press("cancel"))
    yield from [] if proposal.saved else [_box("change_box", press("change"))]


def offers(reply: Reply, addresses: Addresses) -> Iterator[Json]:
    if "upload_page" in reply.offers and addresses.upload:
        yield actions(link(say("upload_page"), addresses.upload))
        yield small(say("upload_link_lasts", **_life(addresses)))
    elif "upload_page" in reply.offers:
        yield text(say("no_upload_link"))
    if reply.downloads and not reply.answer:
        yield from download_links(reply, addresses) or [text(say("no_download_link"))]
    offered = [_press(each, reply.epoch) for each in buttons.offered(reply)]
    if reply.again is not None:
        again = _press(Button(say("ask_again"), reply.question or reply.command), reply.epoch)
        again["data"] |= {"act": "again", "about": reply.again}
        offered.insert(0, again)
    yield from button_rows(offered, "Medium")
    if "follow_up" in reply.offers:
        is_first = bool(reply.files) and not reply.question
        ask = submit(say("ask"), action="ask", epoch=reply.epoch)
        yield _box("first_question" if is_first else "follow_up", ask)


def button(said: Button, epoch: int | None) -> Json:
    return actions(_press(said, epoch), spacing="Small")


def _press(said: Button, epoch: int | None) -> Json:
    return submit(said.title, action="ask", question=said.words, epoch=epoch)


def button_rows(pressed: list[Json], spacing: str = "Small") -> Iterator[Json]:
    """As many in each as a phone shows: a renderer may hide the rest, and not wrap them."""
    packed: list[list[Json]] = []
    for each in pressed:
        if packed and sum(width(x["title"]) + AROUND for x in [*packed[-1], each]) <= ACROSS:
            packed[-1].append(each)
        else:
            packed.append([each])
    yield from (actions(*row, spacing="Small" if n else spacing) for n, row in enumerate(packed))


def _life(addresses: Addresses) -> dict[str, str | int]:
    return {"hours": f"{addresses.hours:g}", "count": int(addresses.hours == 1)}


def _box(placeholder: str, send: Json) -> Json:
    box = {"type": "Input.Text", "id": "question", "placeholder": say(placeholder)}
    return beside(("stretch", box), ("auto", actions(send | {"associatedInputs": "auto"})))
