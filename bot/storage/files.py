"""Where files are kept: in the data folder, or in an object store. Calls block: use a thread.

The sandbox maps files, so they always have a path here. With an object store it is only a copy.
"""

import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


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
    """The folder holds the only copy."""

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
        """After this, every replica can fetch them."""

    def fetch(self, paths: Iterable[Path]) -> None:
        """One that is stored nowhere stays missing."""

    def delete(self, paths: Iterable[Path]) -> None:
        for path in paths:
            path.unlink(missing_ok=True)

    def clear(self, folder: Path) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)

    def check(self) -> None:
        """Raises OSError or Problem unless a file can be stored."""
        with tempfile.TemporaryFile(dir=self.folder, buffering=0) as probe:
            probe.write(b"probe")

    def identity(self) -> str:
        """The same for replicas that see the same files, wherever those are mounted."""
        with suppress(FileExistsError), (self.folder / "id").open("x") as mark:
            mark.write(uuid.uuid4().hex)
        return (self.folder / "id").read_text()
