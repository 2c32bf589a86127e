"""Who is served at all, and how often."""

import asyncio
from dataclasses import dataclass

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
        if not (teams and activity.team):
            return False
        return (await connector.group_of_team(self.client, activity)).casefold() in teams
