"""Columns that stay text."""

import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from analysis.tables.cells import only
from analysis.tables.notes import Remark, quote

_FEW = 300
_TYPED = str.maketrans("’–", "'-")
_ACCENT_APART = r"[\x{300}-\x{36f}\x{1100}-\x{11ff}\x{3099}\x{309a}]"


def tidy(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Only an empty cell is missing, so the region NA survives."""
    return pa.chunked_array(list(map(_tidy, text.chunks)), pa.string())


def near_twins(text: pa.ChunkedArray) -> tuple[Remark, ...]:
    """Categories such as North and north, which a total by category would keep apart."""
    if len(pc.unique(text[: 10 * _FEW])) > _FEW or len(values := pc.unique(text)) > _FEW:
        return ()
    seen: dict[str, str] = {}
    for value in values.drop_null().to_pylist():
        folded = unicodedata.normalize("NFKC", value).casefold().translate(_TYPED)
        plain = " ".join(folded.rstrip(".").split())
        if len(plain) > 1 and seen.setdefault(plain, value) != value:
            return (Remark("spellings_differ", f"{quote(seen[plain])}, {quote(value)}"),)
    return ()


def _tidy(cells: pa.Array) -> pa.Array:
    if pc.any(pc.starts_with(cells, '="')).as_py():  # how exports shield an id from Excel
        cells = pc.replace_substring_regex(cells, r'^="([^"]*)"$', r"\1")
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = _composed(pc.replace_substring(cells, "\u00a0", " "))
    filled = pc.not_equal(cells, "")
    return cells if pc.all(filled).as_py() else only(cells, filled)


def _composed(cells: pa.Array) -> pa.Array:
    """macOS stores é as e and an accent, which looks the same and compares as different."""
    apart = pc.match_substring_regex(cells, _ACCENT_APART)
    whole = [unicodedata.normalize("NFC", cell) for cell in cells.filter(apart).to_pylist()]
    return pc.replace_with_mask(cells, apart, pa.array(whole, cells.type)) if whole else cells
