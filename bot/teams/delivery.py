"""Get a reply into its thread: with its links, through outages, and plainer if need be."""

import asyncio
import logging
from dataclasses import dataclass

import stamina

from analysis.results import Note, Problem
from bot.conversation.core import apology
from bot.storage.links import Link, Links
from bot.teams import connector, uploads
from bot.teams.activity import Activity
from bot.teams.client import Client, Refused
from cards import downloads
from cards.adaptive import reply_card
from cards.controls import Addresses
from cards.elements import Json
from cards.reply import Reply

log = logging.getLogger(__name__)

BAD_CARD = (400, 413)
PATIENCE_SECONDS = 900


@dataclass(frozen=True)
class Delivery:
    client: Client
    links: Links

    async def show(self, activity: Activity, posted: str | None, card: Json) -> str | None:
        """A card that can be done without: the answer can still go out as a new post."""
        try:
            return await self._replace_or_post(activity, posted, connector.message(card))
        except (Refused, Problem) as error:
            log.warning("Message %s got no working card: %s", activity.key, error)
            return None

    async def deliver(self, activity: Activity, posted: str | None, reply: Reply) -> str | None:
        """In place of the card `posted`, if there is one. Returns the card's id."""
        addresses = await asyncio.to_thread(self._addresses, activity, reply)
        for version in filter(None, [reply, _without_charts(reply)]):
            body = connector.message(reply_card(version, addresses), by_model=reply.is_by_model)
            try:
                return await self._send(activity, posted, body)
            except Refused as refused:
                log.warning("The card for message %s was refused: %s", activity.key, refused)
                if refused.status not in BAD_CARD:
                    raise
        sorry = reply_card(apology(activity.message([])))
        return await self._send(activity, posted, connector.message(sorry))

    def _addresses(self, activity: Activity, reply: Reply) -> Addresses:
        key, message = activity.conversation_key, reply.downloads_of or activity.key
        download = upload = ""
        if downloads.offered(reply):
            is_report = reply.command == "report"
            link = Link("report" if is_report else "answer", key, message, reply.language)
            download = self.links.make(link)
        if "upload_page" in reply.offers:
            about = uploads.return_address(activity, reply)
            upload = self.links.make(Link("upload", key, about, reply.language))
        return Addresses(download, upload, message, self.links.hours)

    async def _send(self, activity: Activity, posted: str | None, body: Json) -> str | None:
        """Outlast an outage: the conversation's later replies could not be sent either."""
        async for attempt in stamina.retry_context(
            _may_pass, attempts=None, timeout=PATIENCE_SECONDS, wait_initial=1, wait_max=30
        ):
            with attempt:
                posted = await self._replace_or_post(activity, posted, body)
        return posted

    async def _replace_or_post(
        self, activity: Activity, posted: str | None, body: Json
    ) -> str | None:
        if posted:
            try:
                await connector.replace(self.client, activity, posted, body)
                return posted
            except Refused as refused:
                if refused.wait() or refused.status in BAD_CARD:
                    raise
        return await connector.post(self.client, activity, body)


def _may_pass(error: BaseException) -> bool | float:
    return error.wait() if isinstance(error, Refused) else isinstance(error, Problem)


def _without_charts(reply: Reply) -> Reply | None:
    if not (reply.answer and reply.answer.charts):
        return None
    answer = reply.answer.model_copy(update={"charts": []})
    notes, names = [*reply.notes, Note.of("chart_dropped")], downloads.names(reply.answer)
    return reply.model_copy(update={"answer": answer, "notes": notes, "downloads": names})
