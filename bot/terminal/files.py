"""The files that a command line names."""

import uuid
from collections.abc import Sequence
from pathlib import Path

from analysis.results import Dataset, Problem
from analysis.runner import Runner
from bot.conversation.corrections import Correction, correct, correction_in


def by_name(paths: Sequence[Path]) -> list[tuple[str, Path]]:
    """Each file goes by its name, or by its path where two share a name."""
    for path in paths:
        require_file(path)
    return [
        (as_utf8(str(path) if has_namesake(path, paths) else path.name), path) for path in paths
    ]


def has_namesake(path: Path, paths: Sequence[Path]) -> bool:
    return [each.name for each in paths].count(path.name) > 1


def as_utf8(argument: str) -> str:
    """A command line may hold bytes that are no text."""
    return argument.encode(errors="replace").decode()


def require_file(path: Path) -> None:
    if not path.is_file():
        why = "it is not an ordinary file" if path.exists() else "there is no such file"
        raise Problem("cannot_open", file=str(path), why=why)


def corrections_in(said: Sequence[str]) -> list[Correction]:
    corrections = []
    for words in said:
        if not (correction := correction_in(words)):
            raise Problem("not_a_correction", words=words)
        corrections.append(correction)
    return corrections


async def load(
    runner: Runner,
    named: Sequence[tuple[str, Path]],
    folder: Path,
    corrections: Sequence[Correction] = (),
) -> list[Dataset]:
    datasets = []
    for name, path in named:
        dataset = await runner.load(name, path, new_path(folder))
        dataset.original.symlink_to(path.absolute())
        datasets.append(dataset)
    for correction in corrections:
        await correct(datasets, correction, runner, new_path(folder))
    return datasets


def new_path(folder: Path) -> Path:
    return folder / f"{uuid.uuid4().hex}.arrow"
