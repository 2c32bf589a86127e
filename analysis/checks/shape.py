"""What a reply may say of the tables without computing it: their names, sizes and periods."""

import re
from collections.abc import Sequence
from datetime import date

from analysis.results import Column, Dataset, Profile, tables_in


class Shape:
    def __init__(self, datasets: Sequence[Dataset]) -> None:
        tables = tables_in(datasets)
        self.columns = [column for table in tables for column in table.columns]
        self.sizes = [len(p) for each in datasets for p in (each.tables, each.members) if p[1:]]
        self.sizes += [size for table in tables for size in _sizes(table)]
        names = [each.name for kind in (datasets, tables, self.columns) for each in kind]
        self._names = sorted({name for name in names if re.search(r"\d", name)}, key=len)[::-1]
        stated = [str(part) for each in tables for n in each.notes for part in n.params.values()]
        # A wide file may number its columns, and so hold every small number.
        facts = [name for name in names[:100] if name.isdigit()]
        facts += re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", " ".join(names[:100]))
        facts += [str(end) for each in _dates(self.columns) for end in (each.minimum, each.maximum)]
        # Their words, such as "in thousands", but none of their figures.
        facts += [re.sub(r"\d", "", each) for each in [*names, *stated]]
        self.facts = "\n".join([*facts, *(column.unit for column in self.columns)])

    def without_names(self, text: str) -> str:
        """The digits in a name are no figure, and vouch for none."""
        for name in (name for name in self._names if name in text and not name.isdigit()):
            text = re.sub(rf"(?<![\d.,]){re.escape(name)}(?![.,]?\d)", " ", text)
        return text


def _sizes(table: Profile) -> list[int]:
    return [table.row_count, len(table.columns), *map(_months, _dates(table.columns))]


def _dates(columns: list[Column]) -> list[Column]:
    return [each for each in columns if each.type.startswith("date") and each.minimum]


def _months(dates: Column) -> int:
    first, last = (date.fromisoformat(str(end)[:10]) for end in (dates.minimum, dates.maximum))
    return 12 * (last.year - first.year) + last.month - first.month + 1
