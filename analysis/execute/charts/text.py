"""Measure, wrap and shorten text without drawing it."""

import re
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from os.path import commonprefix
from typing import Any
from unicodedata import east_asian_width

from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties

from analysis.execute.charts.style import DOTS_PER_INCH, SMALLEST_SIZE

LONGEST = 400  # characters; no more could be shown, so no more are measured
SHORT_NAME = 4  # characters. One such as 北海道 is a single word
# Japanese and Chinese break after any character, but keep punctuation with its word.
UNSPACED = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
PIECE = re.compile(
    rf"[（「『]*[{UNSPACED}][、。，）」』ー：！？]* *"
    rf"|[^ {UNSPACED}]+?(?:[_/] *| +|(?=[{UNSPACED}])|$)"
)


def install() -> None:
    for letter in string.ascii_letters + string.digits + " ,.-()%":
        _ems(letter, False), _ems(letter, True)


@cache
def _ems(letter: str, bold: bool) -> float:
    if east_asian_width(letter) in "WF":
        return 1
    font = FontProperties(size=100, weight="bold" if bold else "normal")
    measure: Any = RendererAgg(1, 1, 72).get_text_width_height_descent
    # Between bars, as a lone letter's ink is narrower than the room that it takes.
    return float(measure(f"|{letter}|", font, False)[0] - measure("||", font, False)[0]) / 100


@dataclass(frozen=True)
class Font:
    size: float
    bold: bool = False

    @property
    def em(self) -> float:
        return self.size * DOTS_PER_INCH / 72

    @property
    def line(self) -> float:
        return 1.2 * self.em

    def width(self, text: str) -> float:
        lines = text[:LONGEST].split("\n")
        return self.em * max(sum(_ems(letter, self.bold) for letter in line) for line in lines)

    @property
    def smaller(self) -> "Font":
        return Font(max(self.size - 2, SMALLEST_SIZE), self.bold)

    def weight_for(self, text: str) -> str:
        """The East Asian font has no bold, so only the digits among its letters would be."""
        is_wide = any(east_asian_width(letter) in "WF" for letter in text)
        return "bold" if self.bold and not is_wide else "normal"

    def widest_word(self, text: str) -> float:
        words = text.split() if len(text) <= SHORT_NAME else PIECE.findall(text[:LONGEST])
        return max((self.width(word.strip()) for word in words), default=0)

    def wrap(self, text: str, room: float) -> list[str]:
        lines = []
        for paragraph in text[:LONGEST].split("\n"):
            lines.append("")
            for piece in self._pieces(paragraph, room):
                if lines[-1] and self.width((lines[-1] + piece).rstrip()) > room:
                    lines.append("")
                lines[-1] += piece
        return [line.rstrip() for line in lines]

    def fit(self, text: str, room: float, most_lines: int = 1) -> str:
        """Wrapped, and cut short with an ellipsis if it is still too long."""
        lines = self.wrap(text, room)
        if len(lines) > most_lines:
            flat = " ".join(text[:LONGEST].split())
            lines = self.wrap(flat, room)
            rest = flat
            for line in lines[: most_lines - 1]:
                rest = rest.removeprefix(line).lstrip()
            lines[most_lines - 1 :] = [self._cut(rest, room)] if rest else []
        return "\n".join(lines)

    def fit_all(self, names: Sequence[str], room: float, most_lines: int = 1) -> list[str]:
        """Names that differ still differ when they have been cut."""
        shown = {name: self.fit(name, room, most_lines) for name in names}
        for alike in _clashes(shown):
            shown |= {n: self._telling_part(n, alike, room, most_lines) for n in alike}
        for alike in _clashes(shown):
            shown |= {n: self.fit(f"#{names.index(n) + 1} {n}", room, most_lines) for n in alike}
        return [shown[name] for name in names]

    def _telling_part(self, name: str, alike: list[str], room: float, most_lines: int) -> str:
        """The name's start, and then from the word where it parts from the others."""
        shared = commonprefix(alike)  # noqa: RUF071  # letter by letter is what is wanted
        rest = name[len(re.sub(r"[0-9A-Za-z]{1,12}$", "", shared)) :]
        head = self._cut(f"{shared}…", max(room * 0.4, room * 0.9 - self.width(rest)))
        return self.fit(head + rest, room, most_lines)

    def _cut(self, text: str, room: float) -> str:
        if self.width(text) <= room:
            return text
        room -= self.width("…")
        kept = ""
        for letter in text:
            if (room := room - self.width(letter)) < 0:
                break
            kept += letter
        return f"{kept.rstrip()}…"

    def _pieces(self, text: str, room: float) -> Iterator[str]:
        for piece in PIECE.findall(text):
            yield from piece if self.width(piece.rstrip()) > room else [piece]


def _clashes(shown: dict[str, str]) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for name, short in shown.items():
        groups.setdefault(short, []).append(name)
    return [names for names in groups.values() if len(names) > 1]
