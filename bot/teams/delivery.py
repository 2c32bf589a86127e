"""Get a reply into its thread, once: with its links, through outages, and plainer if need be.

A post can be repeated unawares, so only working cards are posted. A reply replaces one.
"""

import asyncio
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import stamina

from analysis.meter import meter
from analysis.results import Note, Problem
from bot.conversation.apologies import apology
from bot.storage.links import Link, Links, Purpose
from bot.storage.patience import A_DAY, patiently
from bot.teams import connector, uploads
from bot.teams.activity import Activity
from bot.teams.client import Client, Refused
from cards import downloads
from cards.adaptive import reply_card
from cards.controls import Addresses
from cards.elements import Json
from cards.reply import Reply

log = logging.getLogger(__name__)

BAD_CARD, BROKEN = (400, 413), 500
MAY_PASS = (401, 408, *range(500, 600))


@dataclass
class Slot:
    """Where the reply to an activity goes: the working card that it is to replace."""

    activity: Activity
    card: str | None
    """Its id, once it has been posted."""
    working: Callable[[], Json]
    """Lays it out. By a message's turn it is usually there already."""
    remember: Callable[[str], None]
    """Stores its id. It blocks."""


@dataclass(frozen=True)
class Delivery:
    client: Client
    links: Links

    async def show_working(self, slot: Slot) -> None:
        """If this fails, the reply has another go."""
        try:
            await (self._replace(slot, _working(slot)) if slot.card else self._post(slot))
        except (Refused, Problem) as error:
            log.warning("No working card: %s", error)

    async def deliver(self, slot: Slot, reply: Reply) -> None:
        """Outlast an outage: the conversation's later replies could not be sent either."""
        addresses = await self._addresses(slot.activity, reply)
        async for attempt in stamina.retry_context(
            _may_pass, attempts=None, timeout=A_DAY, wait_initial=1, wait_max=30
        ):
            with attempt:
                await self._send_first_taken(slot, _versions(slot.activity, reply, addresses))

    async def _send_first_taken(self, slot: Slot, versions: Iterator[Json]) -> None:
        if not slot.card:
            await self._post(slot)
        for body in versions:
            try:
                return await self._replace_or_renew(slot, body)
            except Refused as refused:
                log.warning("A card was refused: %s", refused)
                if refused.status == BROKEN:  # if even this fails, no card is to blame
                    await self._replace(slot, _working(slot))
                elif refused.status not in BAD_CARD:
                    raise
                last = refused
        raise last

    async def _replace_or_renew(self, slot: Slot, body: Json) -> None:
        try:
            await self._replace(slot, body)
        except Refused as refused:
            if refused.status != 404:  # a team's owner can delete the working card
                raise
            await self._post(slot)
            await self._replace(slot, body)

    async def _post(self, slot: Slot) -> None:
        slot.card = await connector.post(self.client, slot.activity, _working(slot))
        await patiently(slot.remember, slot.card)

    async def _replace(self, slot: Slot, body: Json) -> None:
        assert slot.card
        await connector.replace(self.client, slot.activity, slot.card, body)

    async def _addresses(self, activity: Activity, reply: Reply) -> Addresses:
        async def link(purpose: Purpose, about: str) -> str:
            new = Link(purpose, activity.conversation_key, about, reply.language, meter().person)
            return await asyncio.to_thread(self.links.make, new)

        message, download, upload = reply.downloads_of or activity.key, "", ""
        if downloads.offered(reply):
            download = await link("report" if reply.command == "report" else "answer", message)
        if "upload_page" in reply.offers:
            upload = await link("upload", uploads.return_address(activity, reply))
        return Addresses(download, upload, message, self.links.hours)


def _working(slot: Slot) -> Json:
    return connector.message(slot.working())


def _may_pass(error: BaseException) -> bool | float:
    return error.wait(MAY_PASS) if isinstance(error, Refused) else isinstance(error, Problem)


def _versions(activity: Activity, reply: Reply, addresses: Addresses) -> Iterator[Json]:
    """Each is smaller than the last."""
    yield connector.message(reply_card(reply, addresses), by_model=reply.is_by_model)
    if plain := _without_charts(reply):
        yield connector.message(reply_card(plain, addresses), by_model=True)
    yield connector.message(reply_card(plain or reply, addresses, 0), by_model=reply.is_by_model)
    sorry = apology(activity.message([]))
    yield connector.message(reply_card(sorry.model_copy(update={"again": ""})))


def _without_charts(reply: Reply) -> Reply | None:
    if not (reply.answer and reply.answer.charts):
        return None
    answer = reply.answer.model_copy(update={"charts": []})
    notes, names = [*reply.notes, Note.of("chart_dropped")], downloads.names(reply.answer)
    return reply.model_copy(update={"answer": answer, "notes": notes, "downloads": names})
