"""The generated inputs, each with the way that plain pandas reads it."""

import gzip
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

REGIONS = ["East", "North", "South", "West"]
VERSION = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]


def sales(rows):
    random = np.random.default_rng(rows)

    def among(names):
        return pd.Series(names).take(random.integers(0, len(names), rows)).array

    columns = {
        "order": np.arange(rows) + 100_000,
        "date": np.datetime64("2025-01-01") + random.integers(0, 730, rows),
        "region": among(REGIONS),
        "product": among([f"Product {n}" for n in range(50)]),
        "customer": among([f"Customer {n}" for n in range(5000)]),
        "units": random.integers(1, 20, rows),
        "price": random.uniform(5, 200, rows).round(2),
        "revenue": random.uniform(5, 4000, rows).round(2),
    }
    return pd.DataFrame(columns)


def narrow(frame):
    """Six columns, of which ten million rows are within the limit on a file's size."""
    short = frame["product"].str.replace("Product ", "P")
    return frame.drop(columns=["customer", "price"]).assign(product=short)


def plain(frame, path, **how):
    frame.to_csv(path, index=False, **how)


def wide(frame, path):
    readings = np.random.default_rng(0).normal(50, 20, (len(frame), 492)).round(2)
    plain(frame.join(pd.DataFrame(readings).add_prefix("sensor_")), path)


def text_heavy(frame, path):
    """Comments of some 600 characters, no two alike, with commas, quotes and line breaks."""
    words = ["delivery", "late,", '"urgent"', "café", "invoice", "was", "the", "refund.\nCalled"]
    comments = np.random.default_rng(0).choice(np.array(words, object), (len(frame), 80))
    plain(frame.assign(comment=[" ".join(comment) for comment in comments]), path)


def shift_jis(frame, path):
    japanese = frame.assign(
        product=frame["product"].str.replace("Product ", "製品"),
        customer=frame["customer"].str.replace("Customer ", "株式会社さくら第") + "支店",
    ).rename(columns={"product": "商品名", "customer": "取引先", "units": "数量", "price": "単価"})
    plain(japanese, path, sep=";", decimal=",", encoding="cp932")


def report(frame, path):
    """As a German program saves it, with a title, gaps and a total."""
    marks, frame = str.maketrans(",.", ".,"), narrow(frame)
    money = [
        f"{amount:,.2f} €".translate(marks) for amount in [*frame.revenue, frame.revenue.sum()]
    ]
    options = {"index": False, "sep": ";", "date_format": "%d.%m.%Y", "lineterminator": "\r\n"}
    body = (
        frame.assign(revenue=money[:-1]).to_csv(**options).replace(" €\r\n1000", " €\r\n\r\n1000")
    )
    total = f"Summe;;;;{frame.units.sum()};{money[-1]}\r\n"
    path.write_bytes(f"Umsatz\r\n\r\n{body}{total}".encode("cp1252"))


def digits(frame, path):
    """The worst case for memory: each cell is two bytes in the file, and eight as a number."""
    plain(pd.DataFrame({f"q{n}": (frame.order * n) % 7 for n in range(1, 13)}), path)


def json_lines(frame, path):
    narrow(frame).to_json(path, orient="records", lines=True, date_format="iso")


def bomb(_, path):
    """It would unpack to 10 GB."""
    path.write_bytes(gzip.compress(b"1,2\n" * 2**24) * 160)


@dataclass(frozen=True)
class Kind:
    write: Callable
    read: str = "pd.read_csv(file, parse_dates=['date'])"
    suffix: str = "csv"
    share: float = 1
    """Of the rows that are asked for, as its own are that much larger or slower."""


EUROS = "lambda x: float(x[:-2].replace('.', '').replace(',', '.'))"
KINDS = {
    "csv": Kind(plain),
    "wide": Kind(wide, share=0.02),
    "text-heavy": Kind(text_heavy, share=0.1),
    "shift-jis": Kind(
        shift_jis, "pd.read_csv(file, sep=';', decimal=',', encoding='cp932', parse_dates=['date'])"
    ),
    "xlsx": Kind(
        lambda frame, path: frame.to_excel(path, index=False),
        "pd.read_excel(file, engine='calamine')",  # its fastest, and Sheetmate's
        "xlsx",
        share=0.1,
    ),
    "narrow": Kind(lambda frame, path: plain(narrow(frame), path)),
    "report": Kind(
        report,
        "pd.read_csv(file, sep=';', encoding='cp1252', skiprows=2, parse_dates=['date'], "
        f"date_format='%d.%m.%Y', converters={{'revenue': {EUROS}}}, low_memory=False)[:-1]",
    ),
    "digits": Kind(digits, "pd.read_csv(file)"),
    "gzip": Kind(lambda frame, path: plain(narrow(frame), path), suffix="csv.gz"),
    "parquet": Kind(
        lambda frame, path: narrow(frame).to_parquet(path), "pd.read_parquet(file)", "parquet", 0.5
    ),
    "jsonl": Kind(json_lines, "pd.read_json(file, lines=True)", "jsonl", share=0.1),
    "bomb": Kind(bomb, "", "csv.gz", share=0),
}


def made(cache, kind, rows):
    """Large files take minutes to write, so they are kept until this module changes."""
    path = cache.resolve() / "files" / VERSION / f"{kind}-{rows}" / f"sales.{KINDS[kind].suffix}"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        KINDS[kind].write(sales(rows), unfinished := path.with_name(f"unfinished-{path.name}"))
        unfinished.rename(path)
    return path
