"""Share out a length among the columns, or the rows, of a page."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from analysis.execute.charts.panels import Span

GUTTER, THINNEST = 22, 20


class Claim(NamedTuple):
    """A plot's place, the room that its words take on either side, and its own wish."""

    span: Span
    before: float
    after: float
    wish: float


class Track(NamedTuple):
    before: float
    wish: float
    after: float


def needed(claims: Sequence[Claim]) -> float:
    tracks = _tracks(claims).values()
    return sum(map(sum, tracks)) + GUTTER * (len(tracks) - 1)


def share(claims: Sequence[Claim], start: float, length: float) -> list[tuple[Span, Span]]:
    """For each claim: where its plot lies, and where its plot and words."""
    tracks = _tracks(claims)
    wished = sum(track.wish for track in tracks.values())
    scale = (length - needed(claims) + wished) / wished
    starts, ends = {}, {}
    for (first, last), track in tracks.items():
        end = start + track.before + max(track.wish * scale, THINNEST)
        starts[first], ends[last] = (start + track.before, start), (end, end + track.after)
        start = end + track.after + GUTTER
    pairs = [(starts[claim.span[0]], ends[claim.span[1]]) for claim in claims]
    return [((first[0], last[0]), (first[1], last[1])) for first, last in pairs]


def _tracks(claims: Sequence[Claim]) -> dict[Span, Track]:
    edges = sorted({edge for claim in claims for edge in claim.span})
    return {span: _track(claims, *span) for span in pairwise(edges)}


def _track(claims: Sequence[Claim], first: float, last: float) -> Track:
    over = [claim for claim in claims if claim.span[0] <= first and last <= claim.span[1]]
    wishes = (c.wish * (last - first) / (c.span[1] - c.span[0]) for c in over)
    return Track(
        max((claim.before for claim in over if claim.span[0] == first), default=0),
        max(wishes, default=0),
        max((claim.after for claim in over if claim.span[1] == last), default=0),
    )
