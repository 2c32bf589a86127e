"""Who is served at all, and how often."""

import asyncio
from dataclasses import dataclass, field

from cachetools import TTLCache

from analysis.results import Problem
from bot.settings import Settings
from bot.storage.inbox import Entry, Inbox
from bot.teams import connector
from bot.teams.activity import Activity
from bot.teams.client import Client, Refused

REFUSALS, DROPPED = ("not_allowed", "too_fast"), "dropped"
MOST_REFUSALS = 5  # in a minute. Their cards use up the rates and the places that others need


@dataclass(frozen=True)
class Gate:
    settings: Settings
    inbox: Inbox
    client: Client
    _groups: TTLCache[str, str] = field(default_factory=lambda: TTLCache(10_000, ttl=24 * 3600))

    async def refusal(self, entry: Entry, activity: Activity) -> str | None:
        sent, let_in, waiting = await asyncio.to_thread(self.inbox.ahead_of, entry)
        try:
            if not await self._is_allowed(entry, activity):
                return "not_allowed" if sent < MOST_REFUSALS else DROPPED
        except (Refused, Problem):
            return "unexpected"
        most = self.settings.messages_per_minute
        if let_in < most and waiting < self.settings.messages_waiting:
            return None
        return "too_fast" if sent < most + MOST_REFUSALS else DROPPED

    async def _is_allowed(self, entry: Entry, activity: Activity) -> bool:
        teams, users = self.settings.allowed_teams, self.settings.allowed_users
        if not (teams or users) or entry.person in users or activity.team.casefold() in teams:
            return True
        return bool(teams and activity.team) and (await self._group(activity)).casefold() in teams

    async def _group(self, activity: Activity) -> str:
        if not (group := activity.team_group or self._groups.get(activity.team)):
            group = await connector.group_of_team(self.client, activity)
            self._groups[activity.team] = group
        return group
