"""Digits that name things. As numbers they would lose zeros, digits or signs."""

import pyarrow as pa
import pyarrow.compute as pc

from analysis.tables.cells import all_match, any_match, largest

_IDENTIFIER = r"^(-?0[\dxX]\w*|\d+E\d+|\+[\d ]{9,})$"  # with part and telephone numbers
_LONG, _SHORT = r"^-?\d{16,}$", r"^-?\d{1,11}$"
_ADDRESS = r"^((25[0-5]|2[0-4]\d|1?\d?\d)(\.|$)){4}$"
_YEAR_ASIDE = r"^[(（](19|20)\d\d[)）]$"  # as amounts, they would be negative


def are_ids(cells: pa.ChunkedArray) -> bool:
    is_code = any_match(cells, f"{_IDENTIFIER}|{_LONG}") and all_match(cells, r"^\+?[\w ]+$")
    return is_code or all_match(cells, _ADDRESS) or all_match(cells, _YEAR_ASIDE)


def are_rounded(cells: pa.ChunkedArray) -> bool:
    """As Excel saves a long id: 4.00638E+12."""
    return all_match(cells, r"^\d(\.\d{1,5})?E\+1[1-9]$")


def has_long_ones(cells: pa.ChunkedArray) -> bool:
    return any_match(cells, _LONG)


def were_cast(cells: pa.ChunkedArray, values: pa.ChunkedArray) -> bool:
    """Narrows by cheap tests first, since a regex over every cell costs more than the cast."""
    odd = pc.less(cells, "1")  # a sign or a zero comes first
    if values.type == pa.float64():
        odd = pc.or_(odd, pc.ascii_is_upper(cells))
    few = cells.filter(odd).combine_chunks()
    has_ordinary_zero = pc.or_(pc.equal(few, "0"), pc.starts_with(few, "0."))
    if any_match(few.filter(pc.invert(has_ordinary_zero)), _IDENTIFIER):
        return True
    if largest(values) < 1e15 or not has_long_ones(cells):
        return False
    # Amounts vary in size, and ids do not. A float would lose the last digits of either.
    is_whole = values.type == pa.int64()
    return not any_match(cells, _SHORT) if is_whole else all_match(cells, r"^-?\d+$")
