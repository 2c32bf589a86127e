"""Where files are kept: in the data folder, or in an object store. Calls block: use a thread.

The sandbox maps files, so they always have a path here. With an object store it is only a copy.
"""

import errno
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PARTS = ("tables", "downloads")


@contextmanager
def written_whole(target: Path, meanwhile_in: Path) -> Iterator[Path]:
    """Where to write it, since half a file must never be read."""
    part = meanwhile_in / f"part-{uuid.uuid4().hex}"
    try:
        yield part
        part.replace(target)
    finally:
        part.unlink(missing_ok=True)


class Files:
    """A temporary folder, whose files need not outlast the process."""

    are_copies = False

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def open(self) -> None:
        """Once, as the server starts."""

    def downloads(self, key: str) -> Path:
        """For a message's files, until it has had its reply."""
        return self.folder / "downloads" / key

    def stored_in(self, folder: Path) -> set[str]:
        return {path.name for path in folder.glob("*")}

    def downloads_before(self, moment: float) -> set[str]:
        """The keys of those that have lain since then."""
        return {x.name for x in self.downloads("").glob("*") if x.stat().st_mtime < moment}

    def publish(self, paths: Iterable[Path]) -> None:
        """After this, the database may name them: they last, and every replica can fetch them."""

    def fetch(self, paths: Iterable[Path]) -> None:
        """One that is stored nowhere stays missing."""

    def delete(self, paths: Iterable[Path]) -> None:
        for path in paths:
            path.unlink(missing_ok=True)

    def clear(self, folder: Path) -> None:
        while folder.exists():  # rmtree gives up at a file that someone else has just deleted
            with suppress(FileNotFoundError):
                shutil.rmtree(folder)

    def check(self) -> None:
        """Raises OSError or Problem unless a file can be stored."""
        with tempfile.TemporaryFile(dir=self.folder, buffering=0) as probe:
            probe.write(b"probe")

    def identity(self) -> str:
        """The same for replicas that see the same files, wherever those are mounted."""
        with (self.folder / "id").open("a") as mark:
            if not mark.tell():  # of replicas that start together, the first to write counts
                mark.write(uuid.uuid4().hex)
        return (self.folder / "id").read_text()[:32]


class DataFolder(Files):
    """It holds the only copy, so what the database says of it must outlast a power cut."""

    def open(self) -> None:
        for part in PARTS:
            (self.folder / part).mkdir(exist_ok=True)
        _flush(self.folder)

    def publish(self, paths: Iterable[Path]) -> None:
        paths = list(paths)
        # A new file, or a new folder, is found only through the folder above it.
        for each in [*paths, *{folder for path in paths for folder in path.parents[:2]}]:
            _flush(each)

    def clear(self, folder: Path) -> None:
        if folder.exists():
            super().clear(folder)
            _flush(folder.parent)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if not (error.errno == errno.EINVAL and path.is_dir()):  # some shares flush no folders
            raise
    finally:
        os.close(descriptor)
