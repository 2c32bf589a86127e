"""The rows whose labels speak of a total."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.tables.cells import is_written, text_of
from analysis.tables.cores import spread
from analysis.tables.grid import Mask

_WORDS = (
    "(sub|sous|grand|del)?-?tota(ls?|les?|ux|al|lt|li|is)|sums?|summe|summa|insgesamt|zusammen"
    "|gesamt(summe|ergebnis|betrag)?|(zwischen|end)summe|ergebnis|eindtotaal|razem|ogółem|suma"
    "|soma|somme|celkem|spolu|összesen|toplam|yhteensä|i alt|jumlah|tổng( cộng)?|σύνολο|ukupno"
    "|итоги?|итого|всего|разом|усього|المجموع|الإجمالي|סה.כ|कुल"
)
_UNSPACED = "[合総总總小累][ 　]*[計计]|総数|汇总|集計|[합총소] ?계|รวม"
_SUFFIX = "[^時会設統家度圧]計$"  # 東北計, but not the commonest words that merely end so
_AVERAGES = "average|avg|mean|median|durchschnitt|mittelwert|moyenne|promedio|平均|평균|среднее"
_PREFIXES = "(grand|sub|overall|net|gross|genel|общий)"
# At the start or the end. In the middle of a label it is a product's name, or prose.
_CLEAR_MENTION = (
    rf"^\PL*({_PREFIXES} )?({_WORDS})($|\PL)|\PL({_WORDS})\PL*($|[(:])"
    rf"|{_UNSPACED}|^(計|계|all|overall|全体|전체|{_AVERAGES}):?$"
)
_MENTION = f"{_CLEAR_MENTION}|{_SUFFIX}"
_LABEL = (
    rf"^\PL*({_PREFIXES} )?({_WORDS}|{_UNSPACED}|計|계)"
    r"( (général|general|generale|geral|complessivo))?[ :：*=]*$"
)
_RESTATING = r"^\PL*(再\PL*掲|of which|memo(randum)? items?|darunter|dont)\PL*$"
_LABEL_COLUMNS, _LONGEST_LABEL = 6, 300


class Candidates(NamedTuple):
    """Rows that may be totals. A file with a total for every group has a great many."""

    rows: NDArray[np.int64]
    labels: pa.StringArray
    plain: Mask  # "Total" and nothing else, unlike "North total" or "Total Tools"

    @classmethod
    def of(cls, rows: Sequence[int] | NDArray[np.int64], labels: Sequence[str]) -> Self:
        return cls(
            np.array(rows, np.int64), pa.array(labels, pa.string()), np.zeros(len(rows), bool)
        )

    @classmethod
    def merged(cls, found: list[Self]) -> Self:
        """In order, and each row once: by its plain label if it has one, or else its first."""
        rows = np.concatenate([each.rows for each in found])
        plain = np.concatenate([each.plain for each in found])
        order = np.lexsort((~plain, rows))
        order = order[np.diff(rows[order], prepend=-1) > 0]
        labels = pa.concat_arrays([each.labels for each in found])
        return cls(rows[order], labels.take(order), plain[order])

    def without(self, which: Mask) -> Self:
        return type(self)(self.rows[~which], self.labels.filter(~which), self.plain[~which])


def mentions_total(cell: str) -> bool:
    return bool(_matches(pa.array([cell]), _MENTION)[0].as_py())


def may_be_names(labels: pa.StringArray) -> Mask:
    """計 ends a subtotal's label, but also the name of any meter, such as 体温計."""
    return np.asarray(pc.and_not(_matches(labels, _SUFFIX), _matches(labels, _CLEAR_MENTION)))


def is_average(label: str) -> bool:
    return bool(_matches(pa.array([label]), f"^({_AVERAGES}):?$")[0].as_py())


def opens_restatement(label: str) -> bool:
    return bool(_matches(pa.array([label]), _RESTATING)[0].as_py())


def labelled(columns: list[pa.ChunkedArray]) -> Iterator[Candidates]:
    written = list(map(text_of, list(filter(is_written, columns))[:_LABEL_COLUMNS]))
    found = spread(_labelled, written, sum(map(len, written)))
    return (each for each in found if each is not None)


def _labelled(column: pa.ChunkedArray) -> Candidates | None:
    few = len(pc.unique(column[:20_000])) < 10_000  # then it pays to test each label once
    labels = pc.unique(column) if few else _short(column)
    if not len(labels := pc.unique(labels.filter(_matches(labels, _MENTION)))):
        return None
    mentioned = pc.is_in(column, labels)
    cells = column.filter(mentioned).combine_chunks()
    plain = pc.is_in(cells, labels.filter(_matches(labels, _LABEL)))
    return Candidates(np.flatnonzero(mentioned), cells, np.asarray(plain))


def _short(column: pa.ChunkedArray) -> pa.Array:
    """Prose is no label. In one chunk, as Arrow compiles a pattern anew for each."""
    return column.filter(pc.less(pc.binary_length(column), _LONGEST_LABEL)).combine_chunks()


def _matches(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(cells, pattern, ignore_case=True)
