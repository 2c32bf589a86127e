"""See each message through: its intake at once, and its turn after the conversation's earlier ones.

After a crash either may run again, on any replica, so both must be safe to repeat.
"""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Protocol, Self

from analysis.meter import metering, stage
from analysis.results import Problem
from bot import metrics
from bot.locks import Locks
from bot.storage.copies import Copies
from bot.storage.engine import Engine
from bot.storage.inbox import Arrival, Entry, Inbox
from bot.storage.patience import A_DAY, OUTAGE, Superseded, patiently
from bot.storage.replicas import Replica

log = logging.getLogger(__name__)

DRAIN_SECONDS = 20
MOST_TRIES = 6


class FrontEnd(Protocol):
    async def intake(self, entry: Entry) -> None: ...

    async def answer(self, entry: Entry) -> str:
        """Returns its outcome, in a word."""


class Queue:
    def __init__(
        self, inbox: Inbox, replica: Replica, copies: Copies, fronts: Mapping[str, FrontEnd]
    ) -> None:
        if any(entry.front_end not in fronts for entry in inbox.unfinished()):
            raise Problem("teams_messages_wait")
        self._inbox, self._replica, self._fronts = inbox, replica, fronts
        self._engine, self._arriving = Engine(self._turn), Locks()
        self._copies = copies
        self._intakes: dict[str, asyncio.Task[None]] = {}
        self._turns: dict[str, asyncio.Task[None]] = {}
        self._stalled: set[str] = set()

    async def __aenter__(self) -> Self:
        await self._engine.start(self._inbox.engine.url, self._replica.id)
        await self.take_over()
        return self

    async def __aexit__(self, *_: object) -> None:
        """Give work in hand time to end."""
        if seconds := DRAIN_SECONDS if self._turns else 0:
            log.info("Finishing answers for up to %d s; Ctrl+C leaves them for later", seconds)
        await self._engine.stop(seconds)
        tasks = [*self._intakes.values(), *self._turns.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def submit(self, arrival: Arrival) -> None:
        """Once this returns the message will be handled, and only once for each key."""
        async with self._arriving[arrival.conversation]:
            if entry := await asyncio.to_thread(self._inbox.add, arrival, self._replica.id):
                await self._start(entry)
            elif (first := await asyncio.to_thread(self._inbox.get, arrival.key)) and first.payload:
                await self._engine.enqueue(first)  # a crash may have come before that

    async def take_over(self) -> None:
        """What dead replicas left, and what a failure to write has left idle here."""
        begun = await self._engine.begun()
        entries = await asyncio.to_thread(self._inbox.not_taken_in)
        owners = {*begun, *(entry.intake_by or "" for entry in entries)}
        dead = await asyncio.to_thread(self._replica.dead_among, owners)
        for entry in entries:
            if entry.intake_by in (self._replica.id, *dead):
                await self._restart_intake(entry)
        if left := dead & begun.keys():
            log.info("Taking over %d turns", sum(len(begun[each]) for each in left))
            await self._engine.recover(left)
        await self._requeue_stalled(begun.get(self._replica.id, set()))

    async def delete_ended(self) -> None:
        await self._engine.delete_ended()

    async def sweep(self) -> None:
        """A message is remembered for a day, to catch resends."""
        await asyncio.to_thread(self._inbox.delete_finished, time.time() - A_DAY)
        await asyncio.to_thread(self._inbox.drop_strays)

    async def _restart_intake(self, entry: Entry) -> None:
        async with self._arriving[entry.conversation]:
            if entry.key in self._intakes:
                return
            if mine := await asyncio.to_thread(self._inbox.take_over, entry, self._replica.id):
                await self._start(mine)

    async def _requeue_stalled(self, begun_here: set[str]) -> None:
        """Those that are idle at two looks running: DBOS records a turn's ends apart from it."""
        before, self._stalled = self._stalled, begun_here - self._turns.keys()
        for key in before & self._stalled:
            await self._engine.requeue(key)

    async def _start(self, entry: Entry) -> None:
        await self._engine.enqueue(entry)  # first, so that one that is taken in is always queued
        task = self._intakes[entry.key] = asyncio.create_task(self._intake(entry))
        task.add_done_callback(lambda _: self._intakes.pop(entry.key))

    async def _intake(self, entry: Entry) -> None:
        with metering(entry.key, entry.person) as meter, stage("intake"):
            try:
                await self._fronts[entry.front_end].intake(entry)
            except Exception as error:  # the turn tells the user that it came to nothing
                log.exception("Intake failed")
                if ExceptionGroup("", [error]).subgroup(OUTAGE):
                    return  # it is taken over, like any other that is idle
            await patiently(self._inbox.update, entry.key, intake_by=None)
        metrics.observe(meter)

    async def _turn(self, key: str) -> None:
        # In a task of our own, so that a stop can cancel it.
        task = self._turns[key] = asyncio.create_task(self._see_through(key))
        try:
            await task
        finally:
            self._turns.pop(key, None)

    async def _see_through(self, key: str) -> None:
        tokens = Counter[str]()
        while entry := await self._taken_in(key):
            with suppress(Superseded, *OUTAGE):
                await self._answer(entry, tokens)
                return await patiently(self._inbox.finish, entry)
            await asyncio.sleep(entry.tries / 2)

    async def _taken_in(self, key: str) -> Entry | None:
        """None if it has had its reply."""
        if intake := self._intakes.get(key):
            await asyncio.wait([intake])
        entry = await patiently(self._inbox.begin, key)
        while entry and entry.intake_by is not None:
            await asyncio.sleep(0.05)  # it is on another replica, or waits to be taken over
            entry = await patiently(self._inbox.get, key)
        if entry and entry.tries > MOST_TRIES:  # it may be what brings its replicas down
            return replace(entry, refusal=entry.refusal or "unexpected")
        return entry if entry and entry.payload else None

    async def _answer(self, entry: Entry, tokens: Counter[str]) -> None:
        """`tokens` gathers those of the tries that were not saved, which count as well."""
        with metering(entry.key, entry.person) as meter:
            meter.tokens.update(tokens)
            meter.seconds["queue"] = time.time() - entry.received
            try:
                async with self._copies.holding(entry.conversation):
                    outcome = await self._fronts[entry.front_end].answer(entry)
            except (Superseded, *OUTAGE):
                tokens |= meter.tokens
                raise
            except Exception:
                log.exception("The reply could not be delivered")
                outcome = "undelivered"
            meter.seconds["whole"] = time.time() - entry.received
            metrics.end_turn(meter, outcome)
