"""Print each finding as it is made."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from analysis.results import Note, Problem
from bot.terminal import console
from cards.terminal import printable
from cards.wording import say, word


class Report:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.subject = ""

    @contextmanager
    def check(self, subject: str) -> Iterator[None]:
        """A Problem ends the check, and is shown under the subject that it had reached."""
        self.subject = subject
        try:
            yield
        except Problem as problem:
            self._show("fail", problem.note)
        except OSError as error:
            self._show("fail", Note.of("system_refused", why=str(error)))

    def ok(self, key: str, /, **params: str | int) -> None:
        self._show("ok", Note.of(key, **params))

    def warn(self, key: str, /, **params: str | int) -> None:
        self._show("warn", Note.of(key, **params))

    def skip(self, key: str) -> None:
        self._show("skip", Note.of(key))

    def _show(self, state: str, note: Note) -> None:
        self.counts[state] += 1
        lead = f"{say(f'state_{state}'):5} {say(f'subject_{self.subject}'):15} "
        lines = textwrap.fill(
            printable(word(note)),
            console.width(),
            initial_indent=lead,
            subsequent_indent=" " * len(lead),
            break_long_words=False,
            break_on_hyphens=False,
        )
        print(lines, flush=True)
