"""Files in Azure Blob Storage or S3, with this replica's copies in a folder."""

import logging
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

import obstore
from obstore.exceptions import BaseError
from obstore.store import from_url

from analysis.results import Problem
from bot.storage.files import PARTS, Files, written_whole

log = logging.getLogger(__name__)

PATIENCE = timedelta(seconds=20)


class Bucket(Files):
    are_copies = True

    def __init__(self, data_folder: Path, url: str) -> None:
        super().__init__(data_folder / "cache")
        self._data_folder, self._url = data_folder, url
        with _explained():
            self._store = from_url(
                url,
                retry_config={"retry_timeout": PATIENCE},
                # Plain HTTP is used only where the operator names an endpoint that way.
                client_options={"timeout": "10m", "read_timeout": "30s", "allow_http": True},
            )

    def open(self) -> None:
        """Start with no copies, and move in what was stored before there was a bucket."""
        self.folder.mkdir(exist_ok=True)
        self._empty(self.folder)
        self.check()
        for folder in (self._data_folder / part for part in PARTS):
            with _explained():
                for path in folder.glob("*/*"):
                    obstore.put(self._store, path.relative_to(self._data_folder).as_posix(), path)
            self._empty(folder)
            with suppress(OSError):
                folder.rmdir()

    def stored_in(self, folder: Path) -> set[str]:
        with _reaching():
            found = obstore.list(self._store, self._name(folder)).collect()
        return {each["path"].rpartition("/")[2] for each in found}

    def downloads_before(self, moment: float) -> set[str]:
        with _reaching():
            found = obstore.list(self._store, "downloads").collect()
        return {x["path"].split("/")[1] for x in found if x["last_modified"].timestamp() < moment}

    def publish(self, paths: Iterable[Path]) -> None:
        for path in paths:
            with _reaching():
                obstore.put(self._store, self._name(path), path)

    def fetch(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if not path.exists():
                with suppress(FileNotFoundError), _reaching():
                    self._download(path)

    def delete(self, paths: Iterable[Path]) -> None:
        for path in paths:
            path.unlink(missing_ok=True)
            with suppress(FileNotFoundError), _reaching():
                obstore.delete(self._store, self._name(path))

    def clear(self, folder: Path) -> None:
        super().clear(folder)
        self.delete(folder / name for name in self.stored_in(folder))

    def identity(self) -> str:
        return self._url

    def check(self) -> None:
        with _explained(), _reaching():
            obstore.put(self._store, probe := f"probe-{uuid.uuid4().hex}", b"probe")
            obstore.delete(self._store, probe)

    def _empty(self, folder: Path) -> None:
        """The folder itself may be a link or a mount."""
        for path in list(folder.glob("*")):
            if path.is_dir():
                super().clear(path)
            else:
                path.unlink()

    def _download(self, path: Path) -> None:
        chunks = obstore.get(self._store, self._name(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(path, self.folder) as part, part.open("wb") as file:
            file.writelines(chunks)

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


@contextmanager
def _explained() -> Iterator[None]:
    """For start-up, when the service's own words are what an admin needs."""
    try:
        yield
    except (Problem, BaseError, ValueError, FileNotFoundError) as error:
        why = str(error.__cause__ or error).partition("\n")[0]
        plain = " ".join(word.partition("?")[0] for word in why.split())  # without signatures
        raise Problem("files_refused", why=plain[:400]) from None


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except BaseError as error:
        log.warning("The object store failed: %s", type(error).__name__)
        raise Problem("files_down") from error
