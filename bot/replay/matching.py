"""Decide which of the files that were passed stands for each that a script needs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from analysis.results import Problem
from bot.replay.plan import Needed


def match(
    files: Sequence[Needed], paths: Sequence[Path], digests: Mapping[Path, str]
) -> dict[int, Path]:
    """By name where that says which; the rest in order, if just as many are left of each.

    If all are the very files of the first time, their contents say which is which.
    """
    wanted, by_digest = _wanted(files, paths), {digest: path for path, digest in digests.items()}
    same = {each.number: by_digest[each.digest] for each in files if each.digest in by_digest}
    if set(same.values()) == set(paths) and all(x.number in same for x in files if not x.optional):
        return same
    found, left = dict[int, Path](), list(paths)
    for name in dict.fromkeys(each.name for each in wanted):
        versions = [each.number for each in wanted if each.name == name]
        named = [path for path in left if _is_called(path, name)]
        if len(named) == len(versions):
            found |= dict(zip(versions, named, strict=True))
            left = [path for path in left if not _is_called(path, name)]
    unmatched = [each for each in wanted if each.number not in found]
    if len(left) < len(unmatched):
        raise Problem("script_lacks_files", missing=_listed(unmatched), needed=_listed(wanted))
    if len(left) > len(unmatched):
        others = ", ".join(map(str, left))
        raise Problem("script_has_spare_files", others=others, needed=_listed(files))
    return found | {each.number: path for each, path in zip(unmatched, left, strict=True)}


def _wanted(files: Sequence[Needed], paths: Sequence[Path]) -> list[Needed]:
    """An optional file counts if all are passed, or if its name leaves no doubt."""
    uses = Counter(each.name for each in files)
    return [
        each
        for each in files
        if not each.optional
        or len(paths) >= len(files)
        or (uses[each.name] == 1 and any(_is_called(path, each.name) for path in paths))
    ]


def _is_called(path: Path, name: str) -> bool:
    """`ask` names a file by its path where two share a name."""
    return name in (path.name, str(path))


def _listed(files: Sequence[Needed]) -> str:
    names = [each.name for each in files]
    return ", ".join(f"{x.name} ({x.number})" if names.count(x.name) > 1 else x.name for x in files)
