"""Code as models write it gives the right result, in both of the sandbox's modes."""

import asyncio

import pytest

from analysis.sandbox.client import LONG_WAIT

pytestmark = pytest.mark.mode("seccomp")
in_both_modes = pytest.mark.mode("landlock", "seccomp")  # for what loads a module or a file late

VALUES = {
    "df.revenue.sum()": 7151.0,
    "result = df.units.max()": 9,
    "df.region.nunique() == 3": True,
    "df.date.max()": "2026-03-23",
    "df.date.max() - df.date.min()": "77 days 00:00:00",
    "df.date.values[0]": "2026-01-05",
    "df.date.dt.day_name().iloc[0]": "Monday",
    "df.date.dt.strftime('%B %Y').iloc[0]": "January 2026",
    "df.date.dt.tz_localize('UTC').dt.tz_convert('Asia/Tokyo').min()": "2026-01-05T09:00:00+09:00",
    "pd.to_datetime('5 March 2026').month": 3,
    "len(df[df.date >= '2026-03-01'])": 2,
    "df.set_index('date').units.resample('ME').sum().tolist()": [4, 11, 5],
    "df.groupby('units').region.max().iloc[0]": "West",
    "df.region.unique()": ["North", "South", "West"],
    "df.region.str.contains(r'^\\w+th$').sum()": 4,
    "df.query('units > 3').units.sum()": 13,
    "df.shape": [6, 4],
    "{'top': df.units.max(), 'none': np.nan}": {"top": 9, "none": None},
    "df.units.rolling(2).mean().iloc[-1]": 2.5,
    "len(df.merge(df, on='region'))": 12,
    "pd.crosstab(df.region, df.units > 2).loc['West', True]": 1,
    "pd.qcut(df.revenue, 2).value_counts().tolist()": [3, 3],
    "round(df[['units', 'revenue']].corr(method='spearman').iloc[0, 0], 3)": 1.0,
    "round(np.polyfit([0, 1, 2], [1, 3, 5], 1)[0], 6)": 2.0,
    "np.percentile(df.units, 50)": 2.5,
    "import statistics, math, re, json, datetime, collections\nstatistics.mode(df.units)": 1,
    "df.loc[0, 'units'] = 100\ndf.units.sum()": 117,
    "df['big'] = df.units * 2\ndf.dropna(inplace=True)\ndf.big.sum()": 40,
    "len(df.to_csv() + df.to_string() + df.to_markdown() + df.to_json()) > 0": True,
    "def double(n):\n    return n * factor\nfactor = 2\n[double(n) for n in (1, 2)]": [2, 4],
    "answer(df.units.sum())": 20,
    "df['units'] = 0\npd.read_csv('sales.csv').units.sum()": 20,
    "import pandas as pd\npd.read_csv('sales.csv', parse_dates=['date']).units.sum()": 20,
    "1 / np.float64(0)": "inf",
}

TABLES = {
    "df.groupby('region').units.sum().head(1)": (["region", "units"], [["North", 5]]),
    "df.nlargest(1, 'units')[['region']]": (["region"], [["West"]]),
    "df.nlargest(1, 'units')[['units']]": (["units"], [[9]]),
    "pd.Series({2025: 1, 2026: 2}, name='units')": (["", "units"], [[2025, 1], [2026, 2]]),
    "df.units.groupby(np.where(df.units > 3, 1, 0)).sum()": (["", "units"], [[0, 7], [1, 13]]),
    "pd.Series({2025: 1, 2026: 2})": (["", "value"], [[2025, 1], [2026, 2]]),
    "df.groupby(['region', 'units']).size().head(1)": (
        ["region", "units", "value"],
        [["North", 2, 1]],
    ),
    "df.groupby('region').agg({'units': ['min', 'max']}).head(1)": (
        ["region", "units min", "units max"],
        [["North", 2, 3]],
    ),
    "df.groupby(pd.cut(df.units, [0, 10])).size()": (["units", "value"], [["(0, 10]", 6]]),
    "{'a': 1, 'b': 2.5}": (["name", "value"], [["a", 1], ["b", 2.5]]),
    "[{'a': 1}, {'a': 2}]": (["a"], [[1], [2]]),
    "answer('x', value=df[['units']].head(1))": (["units"], [[3]]),
    "df[df.units > 99][['region']]": (["region"], []),
    "pd.DataFrame({'id': [2**60 + 1], 'x': [0.5]})": (["id", "x"], [[2**60 + 1, 0.5]]),
}


@in_both_modes
@pytest.mark.parametrize("code", VALUES)
async def test_values(runner, sales, code):
    outcome = await runner.execute(code, [sales])
    assert (outcome.error, outcome.value) == ("", VALUES[code])


@pytest.mark.parametrize("code", TABLES)
async def test_tables(runner, sales, code):
    outcome = await runner.execute(code, [sales])
    assert not outcome.error
    assert (outcome.table.columns, outcome.table.rows) == TABLES[code]


@pytest.mark.parametrize(
    ("code", "width"),
    [
        ("df.nlargest(2, 'units')[['units']] * 2", 1),
        ("df.merge(df, on='region').nlargest(2, 'units_x')[['units_x']]", 1),
        ("pd.DataFrame({'units': df.units}).nlargest(2, 'units')", 1),
        ("df.set_index('units').rename_axis(None)[['region']]", 2),
        ("df.groupby(df.units.values).region.first().sort_values().head(2)", 2),
        ("df.groupby('units', as_index=False).region.first().sort_values('region')", 2),
        ("df.groupby('units').region.first().reset_index().sort_values('region')", 2),
        ("df.sort_values('units').groupby('region').nth(0)[['region']]", 1),
        ("pd.Series({2025: 'North', 2026: 'West'})", 2),
    ],
)
async def test_an_index_is_kept_just_when_it_is_shown(runner, sales, tmp_path, code, width):
    outcome = await runner.execute(f"t = {code}; keep('t', t); t", [sales], sinks=[tmp_path / "t"])
    assert len(outcome.table.columns) == len(outcome.kept[0].tables[0].columns) == width


async def test_a_variable_named_result_does_not_hide_what_was_printed(runner, sales):
    outcome = await runner.execute(
        "result = df\nif len(result): print(result.units.sum())", [sales]
    )
    assert (outcome.is_final, outcome.printed) == (False, "20\n")


async def test_a_long_result_is_cut_and_keeps_its_count(runner):
    for code in ("pd.Series(range(5000))", "list(range(5000))"):
        outcome = await runner.execute(code, [])
        assert (outcome.value, len(outcome.table.rows), outcome.table.row_count) == (
            None,
            1000,
            5000,
        )


async def test_printing_is_bounded_and_is_no_answer(runner, sales):
    outcome = await runner.execute("df.info(); print('x' * 100_000); print('end')", [sales])
    assert not outcome.is_final and len(outcome.printed) < 7000
    assert "revenue" in outcome.printed and outcome.printed.endswith("end\n")


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("a = 1\ndf['nope']", "KeyError: 'nope'\nat line 2: df['nope']"),
        ("1 +", "SyntaxError"),
        ("pd.read_csv('sales.csv', nrows=2)", "do not read files"),
        ("tables['other.csv']", "there are ['sales.csv']"),
        ("df.units.sum", "not a value or a table"),
        ("df.groupby('region')", "not a value or a table"),
        ("answer('a'); answer('b')", "only once"),
        ("raise SystemExit(3)", "SystemExit"),
    ],
)
async def test_errors_say_what_and_where(runner, sales, code, error):
    assert error in (await runner.execute(code, [sales])).error


@pytest.mark.parametrize(
    ("code", "used"),
    [
        ("len(df)", ["sales.csv"]),
        ("df = df.head(1); len(df)", ["sales.csv"]),
        ("df = tables['old.csv']; len(df)", ["old.csv"]),
        ("len(df) + len(tables['old.csv'])", ["sales.csv", "old.csv"]),
        ("'old.csv' in tables", []),
    ],
)
async def test_only_tables_that_were_read_are_sources(runner, load, sales, code, used):
    old = await load("old.csv", b"a,b\n1,2\n")
    assert (await runner.execute(code, [old, sales])).used == used


async def test_booleans_with_gaps_can_filter(runner, load):
    paid = await load("paid.csv", b"paid,amount\ntrue,1\n,2\nfalse,4\n")
    assert (await runner.execute("df[~df.paid].amount.sum()", [paid])).value == 4


@in_both_modes
@pytest.mark.parametrize("encoding", ["cp932", "utf-16", "utf-8-sig"])
async def test_other_encodings_load_confined(load, encoding):
    text = "地域,売上\n" + "東京の本店,100\n大阪の支店,200\n" * 10
    [profile] = (await load("jp.csv", text.encode(encoding))).tables
    assert [(column.name, column.type) for column in profile.columns] == [
        ("地域", "text"),
        ("売上", "integer"),
    ]


@in_both_modes
async def test_a_worker_that_has_warmed_up_keeps_nothing_of_that(runner, sales):
    with runner.sandbox.expecting():
        await asyncio.sleep(2 * LONG_WAIT)
    outcome = await runner.execute("[df.units.sum(), plt.get_fignums(), 'rows' in dir()]", [sales])
    assert (outcome.value, outcome.charts, outcome.used) == ([20, [], False], [], ["sales.csv"])
