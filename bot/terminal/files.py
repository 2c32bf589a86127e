"""The files that a command line names."""

import itertools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from analysis.results import Dataset, Problem
from analysis.runner import Runner
from bot.conversation.corrections import correct, correction_in


def by_name(paths: Sequence[Path]) -> list[tuple[str, Path]]:
    """Each file goes by its name, or by its path where two share a name."""
    for path in paths:
        require_file(path)
    uses = Counter(path.name for path in paths)
    names = [path.name if uses[path.name] == 1 else str(path) for path in paths]
    return list(zip((name.encode(errors="replace").decode() for name in names), paths, strict=True))


def require_file(path: Path) -> None:
    if not path.is_file():
        why = "it is not an ordinary file" if path.exists() else "there is no such file"
        raise Problem("cannot_open", file=str(path), why=why)


async def load(
    runner: Runner, named: list[tuple[str, Path]], said: list[str], folder: Path
) -> list[Dataset]:
    targets = (folder / f"{number}.arrow" for number in itertools.count())
    datasets = []
    for name, path in named:
        datasets.append(await runner.load(name, path, next(targets)))
        datasets[-1].original.symlink_to(path.absolute())
    for words in said:
        if not (correction := correction_in(words)):
            raise Problem("not_a_correction", words=words)
        await correct(datasets, correction, runner, next(targets))
    return datasets
