"""Who is served at all, and how often."""

import asyncio

from cachetools import TTLCache

from analysis.results import Problem
from bot.settings import Settings
from bot.storage.inbox import Entry, Inbox
from bot.teams import connector
from bot.teams.activity import Activity
from bot.teams.client import Client, Refused

# Each of these gets a card that says so. FLOODING adds that the next minute's messages may not.
NOT_ALLOWED, TOO_FAST, FLOODING = REFUSALS = "not_allowed", "too_fast", "flooding"
# These get no card: the first is an outsider's, the second a member's in a flood.
DROPPED, SKIPPED = UNANSWERED = "dropped", "skipped"
FOR_RATE = TOO_FAST, FLOODING, SKIPPED
MOST_REFUSALS = 5  # in a minute. Their cards use up the rates and the places that others need


class Gate:
    def __init__(self, settings: Settings, inbox: Inbox, client: Client) -> None:
        self._settings, self._inbox, self._client = settings, inbox, client
        self._told: TTLCache[tuple[str, str], str] = TTLCache(10_000, ttl=60)

    async def refusal(self, entry: Entry, activity: Activity) -> str | None:
        try:
            if not await self._is_allowed(entry, activity):
                return await self._for_outsider(entry, activity)
        except (Refused, Problem):
            return "unexpected"
        # Nobody could be told that an install or a rating was turned away, or send it again.
        return await self._for_rate(entry, activity) if activity.type == "message" else None

    async def _is_allowed(self, entry: Entry, activity: Activity) -> bool:
        teams, users = self._settings.allowed_teams, self._settings.allowed_users
        if not (teams or users) or entry.person in users or activity.team.casefold() in teams:
            return True
        if not (teams and activity.team):
            return False
        return (await connector.group_of_team(self._client, activity)).casefold() in teams

    async def _for_outsider(self, entry: Entry, activity: Activity) -> str:
        if activity.rating or activity.is_removal:  # neither gets a card
            return DROPPED
        sent, _, _ = await asyncio.to_thread(self._inbox.ahead_of, entry)
        return NOT_ALLOWED if self._is_to_tell(entry, activity) or sent < MOST_REFUSALS else DROPPED

    async def _for_rate(self, entry: Entry, activity: Activity) -> str | None:
        sent, let_in, waiting = await asyncio.to_thread(self._inbox.ahead_of, entry)
        most = self._settings.messages_per_minute
        if let_in < most and waiting < self._settings.messages_waiting:
            return None
        if sent < most + MOST_REFUSALS:
            return TOO_FAST
        return FLOODING if self._is_to_tell(entry, activity) else SKIPPED

    def _is_to_tell(self, entry: Entry, activity: Activity) -> bool:
        """True once a minute, for each person in each chat or channel."""
        return self._told.setdefault((entry.person, activity.place_key), entry.key) == entry.key
