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
from bot.conversation.core import apology
from bot.storage.links import Link, Links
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
    """The working card that a reply is to replace."""

    working: Json
    card: str | None
    remember: Callable[[str], None]
    """It blocks."""


@dataclass(frozen=True)
class Delivery:
    client: Client
    links: Links

    async def show_working(self, activity: Activity, slot: Slot) -> None:
        """If this fails, the reply has another go."""
        try:
            if slot.card:
                await self._replace(activity, slot.card, connector.message(slot.working))
            else:
                await self._post(activity, slot)
        except (Refused, Problem) as error:
            log.warning("No working card: %s", error)

    async def greet(self, activity: Activity, reply: Reply) -> None:
        await connector.post(self.client, activity, connector.message(reply_card(reply)))

    async def deliver(self, activity: Activity, slot: Slot, reply: Reply) -> None:
        """Outlast an outage: the conversation's later replies could not be sent either."""
        addresses = await asyncio.to_thread(self._addresses, activity, reply)
        async for attempt in stamina.retry_context(
            _may_pass, attempts=None, timeout=A_DAY, wait_initial=1, wait_max=30
        ):
            with attempt:
                await self._first_taken(activity, slot, _versions(activity, reply, addresses))

    async def _first_taken(self, activity: Activity, slot: Slot, bodies: Iterator[Json]) -> None:
        body = next(bodies)
        while True:
            card = slot.card or await self._post(activity, slot)
            try:
                return await self._replace_or_renew(activity, slot, card, body)
            except Refused as refused:
                log.warning("A card was refused: %s", refused)
                if refused.status == BROKEN:  # if even this fails, no card is to blame
                    await self._replace(activity, card, connector.message(slot.working))
                if not (refused.status in (*BAD_CARD, BROKEN) and (body := next(bodies, {}))):
                    raise

    async def _replace_or_renew(
        self, activity: Activity, slot: Slot, card: str, body: Json
    ) -> None:
        try:
            await self._replace(activity, card, body)
        except Refused as refused:
            if refused.status != 404:  # a team's owner can delete the working card
                raise
            await self._replace(activity, await self._post(activity, slot), body)

    async def _post(self, activity: Activity, slot: Slot) -> str:
        slot.card = await connector.post(self.client, activity, connector.message(slot.working))
        await patiently(slot.remember, slot.card)
        return slot.card

    async def _replace(self, activity: Activity, card: str, body: Json) -> None:
        await connector.replace(self.client, activity, card, body)

    def _addresses(self, activity: Activity, reply: Reply) -> Addresses:
        key, message = activity.conversation_key, reply.downloads_of or activity.key
        whose, download, upload = (reply.language, meter().person), "", ""
        if downloads.offered(reply):
            is_report = reply.command == "report"
            download = self.links.make(
                Link("report" if is_report else "answer", key, message, *whose)
            )
        if "upload_page" in reply.offers:
            about = uploads.return_address(activity, reply)
            upload = self.links.make(Link("upload", key, about, *whose))
        return Addresses(download, upload, message, self.links.hours)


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
