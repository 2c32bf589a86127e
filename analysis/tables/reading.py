"""The bytes of a CSV file as a typed table, with notes on what was assumed.

For the sandbox: Arrow's CSV reader starts one read-ahead thread even with `use_threads=False`,
and opens a pipe unless `pyarrow.enable_signal_handlers(False)` was called.
"""

import chardetng_py
import pyarrow as pa
import webencodings
from pyarrow import csv

from analysis.results import Note, Problem


def read_table(data: bytes, max_columns: int) -> tuple[pa.Table, list[Note]]:
    try:
        text = webencodings.decode(data, chardetng_py.detect(data, allow_utf8=True), "strict")[0]
        table = csv.read_csv(pa.BufferReader(text.encode()), csv.ReadOptions(use_threads=False))
    except ValueError as error:
        raise Problem("file_is_not_text") from error
    if table.num_columns > max_columns:
        raise Problem("too_many_columns", count=table.num_columns, limit=max_columns)
    return table.cast(pa.schema((f.name, _supported(f.type)) for f in table.schema)), []


def _supported(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    kept = (pa.int64(), pa.float64(), pa.bool_(), pa.date32())
    return kind if kind in kept else pa.large_string()
