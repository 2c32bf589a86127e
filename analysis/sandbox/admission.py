"""Share the places and the memory among the runs that want them."""

import asyncio
from collections import deque
from dataclasses import dataclass, field


@dataclass(eq=False)
class Ticket:
    person: str
    memory: int
    admitted: asyncio.Event = field(default_factory=asyncio.Event)


class Admission:
    """People take turns, each with their oldest run, so a backlog delays only its owner.

    Runs that name no person take turns as one, and are not held to a share.
    """

    def __init__(self, places: int, memory: int) -> None:
        self._places, self._memory = places, memory
        self._running: list[Ticket] = []
        self._lines: dict[str, deque[Ticket]] = {}  # in the order of their turns

    @property
    def is_idle(self) -> bool:
        return not self._running

    def join(self, person: str, memory: int) -> Ticket:
        """Its memory is cut to what there is. Admitted or not, it must `leave`."""
        ticket = Ticket(person, min(memory, self._memory))
        self._lines.setdefault(person, deque()).append(ticket)
        self._admit()
        return ticket

    def leave(self, ticket: Ticket) -> None:
        if ticket.admitted.is_set():
            self._running.remove(ticket)
            self._to_the_back(ticket.person)
        else:
            self._stop_waiting(ticket)
        self._admit()

    def _admit(self) -> None:
        # Nobody overtakes the run whose turn it is, or small ones could keep a big one out.
        while (ticket := self._next()) and self._fits(ticket):
            self._stop_waiting(ticket)
            self._to_the_back(ticket.person)
            self._running.append(ticket)
            ticket.admitted.set()

    def _next(self) -> Ticket | None:
        return next(filter(self._is_within_share, (line[0] for line in self._lines.values())), None)

    def _fits(self, ticket: Ticket) -> bool:
        together = [*self._running, ticket]
        return len(together) <= self._places and _memory_of(together) <= self._memory

    def _is_within_share(self, ticket: Ticket) -> bool:
        own = [each for each in (*self._running, ticket) if each.person == ticket.person]
        if not ticket.person or len(own) == 1:
            return True
        return 2 * len(own) <= self._places and 2 * _memory_of(own) <= self._memory

    def _stop_waiting(self, ticket: Ticket) -> None:
        self._lines[ticket.person].remove(ticket)
        if not self._lines[ticket.person]:
            del self._lines[ticket.person]

    def _to_the_back(self, person: str) -> None:
        if person in self._lines:
            self._lines[person] = self._lines.pop(person)


def _memory_of(tickets: list[Ticket]) -> int:
    return sum(each.memory for each in tickets)
