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


@dataclass(frozen=True)
class Gate:
    settings: Settings
    inbox: Inbox
    client: Client
    _groups: TTLCache[str, str] = field(default_factory=lambda: TTLCache(10_000, ttl=24 * 3600))

    async def refusal(self, entry: Entry, activity: Activity) -> str | None:
        try:
            if not await self._is_allowed(entry, activity):
                return "not_allowed"
        except (Refused, Problem):
            return "unexpected"
        recent, waiting = await asyncio.to_thread(self.inbox.ahead_of, entry)
        if recent >= self.settings.messages_per_minute or waiting >= self.settings.messages_waiting:
            return "too_fast"
        return None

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
