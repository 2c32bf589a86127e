"""Unpacks gzip and zip, having first made sure that the result fits."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

from analysis.results import Problem
from analysis.tables.formats.text import Text

MOST_MEMBERS = 2000
_ENCRYPTED, _NAME_IS_UTF8 = 0x1, 0x800
_LITTER = re.compile(r"(^|/)(__MACOSX/|\.git/|\.DS_Store$|Thumbs\.db$|~\$)|/$")


class Room:
    """What one attachment may still unpack to."""

    def __init__(self, limit_mb: int) -> None:
        self._limit_mb = limit_mb
        self.left = limit_mb << 20

    def take(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise Problem("unpacked_too_large", limit=self._limit_mb)


@contextmanager
def intact() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError) as error:
        raise Problem("file_is_damaged") from error
    except NotImplementedError as error:  # a way of packing that Python lacks
        raise Problem("file_is_archive") from error


def gunzip(file: BinaryIO, room: Room) -> BinaryIO:
    unpacked = gzip.GzipFile(fileobj=file)
    with intact():
        while block := unpacked.read(1 << 20):  # the size that it states wraps at 4 GB
            room.take(len(block))
    unpacked.seek(0)
    return cast(BinaryIO, unpacked)


def opened(file: BinaryIO, room: Room) -> zipfile.ZipFile:
    """zipfile never reads past the size that a member states."""
    archive = zipfile.ZipFile(file)
    if any(member.flag_bits & _ENCRYPTED for member in archive.infolist()):
        raise Problem("file_is_encrypted")
    room.take(sum(member.file_size for member in archive.infolist()))
    return archive


def members(file: BinaryIO, room: Room) -> Iterator[tuple[str, bytes]]:
    with opened(file, room) as archive:
        files = [each for each in archive.infolist() if not _LITTER.search(each.filename)]
        if len(files) > MOST_MEMBERS:
            raise Problem("too_many_members", count=len(files), limit=MOST_MEMBERS)
        for name, member in zip(_names(files), files, strict=True):
            with intact():
                content = archive.read(member)
            yield name, content


def _names(files: list[zipfile.ZipInfo]) -> list[str]:
    """Windows and macOS write names in an encoding of their own, and do not say which."""
    names = [re.sub(r"[\0-\x1f]", " ", each.filename)[-255:] for each in files]
    unsaid = [i for i, each in enumerate(files) if not each.flag_bits & _NAME_IS_UTF8]
    written = "".join(f"{names[i]}\n" for i in unsaid).encode("cp437", errors="replace")
    for i, name in zip(unsaid, b"".join(Text(io.BytesIO(written))).split(b"\n"), strict=False):
        names[i] = name.decode()
    return names
