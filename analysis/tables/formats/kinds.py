"""Tells a file's format from its content, and refuses the formats that hold no table."""

import re
import zipfile
from typing import BinaryIO, Literal

from analysis.results import Problem
from analysis.tables.formats.archive import intact

Kind = Literal["gzip", "zip", "workbook", "parquet", "text"]

_REFUSED = {
    "file_is_archive": rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]",
    "file_is_pdf": rb"%PDF-\d",
    "file_is_image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|....ftyphei",
    "file_is_encrypted": rb"PARE\x15|\.pfile|-----BEGIN PGP MESSAGE",
}
# A workbook's first record, followed by the one that asks for a password.
_LOCKED_XLS = re.compile(rb"(?s)\x09\x08\x10\0\0\x06\x05\0.{12}(\x86\0\0\0)?\x2f\0")
_TABLE_NAME = re.compile(r"(?i)\.([ctp]sv|tab|xls[xmb]?|ods|parquet|jsonl|ndjson)(\.gz)?$")


def kind_of(file: BinaryIO) -> Kind:
    start = file.read(512)
    file.seek(0)
    for key, signature in _REFUSED.items():
        if re.match(signature, start, re.DOTALL):
            raise Problem(key)
    if start.startswith(b"\x1f\x8b"):
        return "gzip"
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _kind_of_zip(file)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return _kind_of_compound(whole(file))
    return "parquet" if re.match(rb"PAR1[\x00-\x08\x15]", start) else "text"


def is_named_as_table(name: str) -> bool:
    return bool(_TABLE_NAME.search(name))


def whole(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read()


def _kind_of_zip(file: BinaryIO) -> Kind:
    with intact(), zipfile.ZipFile(file) as archive:
        names = {name.lower().replace("\\", "/") for name in archive.namelist()}
        mime, manifest = (
            _start_of(archive, part) for part in ("mimetype", "META-INF/manifest.xml")
        )
    if b"encryption-data" in manifest:
        raise Problem("file_is_encrypted")
    is_office = "[content_types].xml" in names
    has_workbook = any(name.endswith(("workbook.xml", "workbook.bin")) for name in names)
    if (is_office and has_workbook) or "xl/workbook.xml" in names or b".spreadsheet" in mime:
        return "workbook"
    if is_office or "index/document.iwa" in names or b"opendocument" in mime:
        raise Problem("file_is_document")
    return "zip"


def _start_of(archive: zipfile.ZipFile, name: str) -> bytes:
    is_there = name in archive.namelist() and not archive.getinfo(name).flag_bits & 1
    return archive.open(name).read(65_536) if is_there else b""


def _kind_of_compound(data: bytes) -> Kind:
    """Office's older container, which also wraps whatever it encrypts. Its parts have names."""

    def holds(*names: str) -> bool:
        return any(f"{name}\0".encode("utf-16-le") in data for name in names)

    if holds("EncryptedPackage", "DRMContent") or _LOCKED_XLS.search(data):
        raise Problem("file_is_encrypted")
    if holds("WordDocument", "PowerPoint Document") and not holds("Workbook"):
        raise Problem("file_is_document")
    return "workbook"
