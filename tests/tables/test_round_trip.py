"""Seeded properties: a table written in any dialect or format reads back as it was."""

import gzip
import json
import random
from contextlib import suppress
from datetime import date, timedelta

import pytest

from analysis.results import Problem
from tests.tables import files
from tests.tables.reading import Read, written

WORDS = {
    "utf-8": ["Zürich", "東京", "Москва"],
    "utf-8-sig": ["Zürich", "東京"],
    "utf-16": ["Zürich", "東京"],
    "cp1252": ["Réunion à côté", "Bibliothèque"],
    "cp932": ["東京の本店", "さくら商店"],
    "cp1251": ["Нижний Новгород", "Москва"],
}
AWKWARD = ["NA", "a, b", 'say "x"', "x;y", "two\nlines", "Total Tools"]
DATES = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]
NEGATIVES = ["-{}", "({})", "{}-"]


class Drawn:
    """True values, and how a person's program might write them."""

    def __init__(self, seed):
        draw = self.draw = random.Random(seed)
        rows = range(draw.randint(6, 60))
        self.encoding = draw.choice(list(WORDS))
        words = WORDS[self.encoding]
        marks = str.maketrans(",.", draw.choice([",.", ".,", " ,", "'."]))
        spelling, negative = draw.choice(DATES), draw.choice(NEGATIVES)
        currency = draw.choice(["{}", "${}", "{} USD"])
        days = [date(2020, 1, 1) + timedelta(draw.randrange(2000)) for _ in rows]

        def money(amount):
            text = currency.format(f"{abs(amount):,.2f}".translate(marks))
            return negative.format(text) if amount < 0 else text

        columns = {
            "count": ([draw.choice([None, *range(-9, 99)]) for _ in rows], str),
            "code": ([f"0{draw.randrange(9999)}" for _ in rows], str),
            "flag": ([draw.choice([True, False]) for _ in rows], str),
            "day": ([*days[1:], date(2024, 1, 31)], lambda day: day.strftime(spelling)),
            "share": (
                [draw.randrange(1000) / 1000 for _ in rows],
                lambda x: f"{x:.1%}".translate(marks),
            ),
        }
        others = draw.sample(list(columns), draw.randint(0, len(columns)))
        columns["text"] = (words + draw.choices(words + AWKWARD, k=len(rows) - len(words)), str)
        columns["amount"] = ([draw.randint(-(10**7), 10**8) / 100 for _ in rows], money)
        names = ["text", *draw.sample([*others, "amount"], len(others) + 1)]
        self.truth = {name: columns[name][0] for name in names}
        self.rows = [names, *map(list, zip(*self.truth.values(), strict=True))]
        self.writers = [columns[name][1] for name in names]

    def as_report(self, rows):
        """With some of what surrounds a table. A total is written as `rows` were."""
        total = [None] * len(rows[0])
        total[0], total[rows[0].index("amount")] = "Total", round(sum(self.truth["amount"]), 2)
        maybe = lambda *more: list(more) if self.draw.random() < 0.4 else []  # noqa: E731
        gap = self.draw.randrange(2, len(rows))
        body = [*rows[1:gap], *maybe([None]), *rows[gap:], *maybe(total)]
        return maybe(["Sales by branch"], [None]), body, maybe([None], ["Source: ledger"])

    def as_text(self, row):
        pairs = zip(self.writers, row, strict=False)
        return ["" if cell is None else write(cell) for write, cell in pairs]


@pytest.mark.parametrize("seed", range(150))
def test_any_dialect(seed):
    table = Drawn(seed)
    above, body, below = table.as_report(table.rows)
    rows = [*above, table.rows[0], *map(table.as_text, body), *below]
    text = written(rows, table.draw.choice(",;\t|"), table.draw.choice(["\n", "\r\n"]))
    content = table.draw.choice([bytes, gzip.compress])(text.encode(table.encoding))
    found = Read(content)
    assert found.tables == {"": table.truth}
    assert not [key for key in found.notes if "assumed" in key or "differ" in key]


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("book", [files.xlsx, files.xls, files.ods])
def test_any_workbook(seed, book):
    table = Drawn(seed)
    above, body, below = table.as_report(table.rows)
    content = book(Data=files.Page([*above, table.rows[0], *body, *below]))
    assert Read(content).tables == {"Data": table.truth}


@pytest.mark.parametrize("seed", range(15))
def test_any_records(seed):
    table = Drawn(seed)
    records = files.records(table.rows)
    for content in (
        json.dumps(records, default=str),
        files.json_lines(records),
        files.parquet(table.truth),
    ):
        assert Read(content).tables == {"": table.truth}


@pytest.mark.parametrize("seed", range(10))
def test_any_text_is_read_or_refused(seed):
    draw = random.Random(seed)
    pieces = [
        *',,,,;\t"\n\n\n 0129.-%$\\é[]{}:',
        "Total",
        "NA",
        "1/2/2020",
        "\0",
        "a",
        "1.234",
        "'",
    ]
    for _ in range(40):
        text = "".join(draw.choices(pieces, k=draw.randint(1, 40)))
        with suppress(Problem):
            found = Read(text, name=draw.choice(["a.csv", "a.txt"]))
            assert found.tables or found.members
