"""Finding and changing the periods that saved code spells out."""

from datetime import date

import pytest

from analysis.results import Column
from bot.replay.in_code import in_code, unmovable
from bot.replay.months import picked_by_name
from bot.replay.periods import Period

MARCH, APRIL = (date(2026, 3, 2), date(2026, 3, 31)), (date(2026, 4, 1), date(2026, 4, 30))


@pytest.mark.parametrize(
    ("code", "moved"),
    [
        ("df[df.d >= '2026-03-01 00:00']", "df[df.d >= '2026-04-01 00:00']"),
        ("df[df.d <= pd.Timestamp(2026, 3, 31)]", "df[df.d <= pd.Timestamp(2026, 4, 30)]"),
        ("date(year=2026, month=1, day=30)", "date(year=2026, month=2, day=28)"),
        ("s['2026/03'], s['2026-Q1'], s['Q1']", "(s['2026/04'], s['2026-Q2'], s['Q2'])"),
        ("df[df.d.dt.month == 3]", "df[df.d.dt.month == 4]"),
        ("df['month'].isin([11, 12])", "df['month'].isin([12, 1])"),
        ("df[(df.d.dt.quarter >= 1) & (df.n > 3)]", "df[(df.d.dt.quarter >= 2) & (df.n > 3)]"),
        (
            "df[df.period == 202603], '03/2026, 1-31 March'",
            "(df[df.period == 202604], '04/2026, 1-30 April')",
        ),
        ("f('20260331', '202603', '2026.03.31')", "f('20260430', '202604', '2026.04.30')"),
        ("df.key.between(20260301, 20260331)", "df.key.between(20260401, 20260430)"),
        ("f('February 28, 2026', 'Feb 28')", "f('March 31, 2026', 'Mar 31')"),
        ("f('31-MAR-2026', 'Mar-26', 'march')", "f('30-APR-2026', 'Apr-26', 'april')"),
        ("f('3/2026', '2026年3月31日')", "f('4/2026', '2026年4月30日')"),
        ("target_month = 3", "target_month = 4"),
        ("f'{x} in March, Mar, 3月, 3월'", "f'{x} in April, Apr, 4月, 4월'"),
        ("df.query('d.dt.month == 3 and n > 3')", "df.query('d.dt.month == 4 and n > 3')"),
    ],
)
def test_periods_move_with_the_file(code, moved):
    assert in_code(code, lambda period, _: period.moved(MARCH, APRIL)) == moved


@pytest.mark.parametrize(
    "code",
    [
        "np.where(df.d.dt.month >= 4, df.d.dt.year, df.d.dt.year - 1)",
        "df.d.dt.to_period('Q-MAR')  # March",
        "start_month = 4",
        "df[df.mes == 'Março']",
        "df[df.country == 'MAR']",
        "df[df.customer == 'May & Co']",
        "'The year starts in April, and runs April to March'",
        "df[df.revenue > 2000].head(3)",
        "Q1, Q3 = s.quantile([0.25, 0.75]); {'Q1': Q1}",
        "s.reindex(['Q1', 'Q2', 'Q3', 'Q4'])",
        "tables['March 2026.csv'].Market",
        "'order 120260, 2026-13-45'",
    ],
)
def test_these_name_no_period(code):
    found = []
    in_code(code, lambda period, _: found.append(period) or period, ["March 2026.csv"])
    assert found == []


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("df[df.d.between('01/03/2026', '31.03.2026')]", ["01/03/2026", "31.03.2026"]),
        ("df[df.d.dt.strftime('%m') == '03']", ["03"]),
        ("df[df.d.dt.isocalendar().week.isin([12])]", ["12"]),
        ("df[df.d.dt.strftime('%Y-%m') == '2026-03']", []),
        ("df[(df.d.dt.strftime('%A') == 'Monday') & (df.part == '10-20-30')]", []),
        ("tables['orders 31.03.2026.csv']", []),
    ],
)
def test_dates_that_cannot_be_moved_are_named(code, found):
    assert list(unmovable(code, ["orders 31.03.2026.csv"])) == found


@pytest.mark.parametrize(
    ("values", "code", "found"),
    [
        ("März April", "df[df.m == 'März']", ["März"]),
        ("Mär-26 Apr-26", "df[df.m.str.startswith('mär')]", ["Mär"]),
        ("一月 十一月 十二月", "df[df.m == '十一月']", ["十一月"]),
        ("2026年３月 2026年４月", "df[df.m == '2026年３月']", ["３月"]),
        ("März April", "order = ['März', 'April']; df[df.m == 'März']", ["März"]),
        ("März April", "s.reindex(['Februar', 'März', 'April', 'Mai'])", []),
        ("April Mai", "df.groupby('m').Mail.count()", []),
        ("March April", "df[df.m == 'March']", []),
        ("Mars Nestlé", "df[df.m == 'Mars']", []),
    ],
)
def test_months_in_other_languages_are_named(values, code, found):
    column = Column(name="m", type="text", missing=0, common=values.split())
    assert picked_by_name(column, code) == found


def test_late_shipments_move_neither_the_month_nor_the_year():
    september = date(2026, 9, 1), date(2026, 10, 6)
    assert (
        str(Period(month=9).moved(september, (date(2026, 10, 1), date(2026, 10, 31)))) == "October"
    )
    assert str(Period(2026).moved(september, (date(2026, 12, 1), date(2027, 1, 5)))) == "2026"


def test_a_year_moves_only_with_the_year_and_a_weekly_file_by_days():
    december, january = (
        (date(2026, 12, 1), date(2026, 12, 31)),
        (date(2027, 1, 1), date(2027, 1, 31)),
    )
    assert [str(Period(2026).moved(*ends)) for ends in [(MARCH, APRIL), (december, january)]] == [
        "2026",
        "2027",
    ]
    weeks = (date(2026, 3, 2), date(2026, 3, 8)), (date(2026, 3, 9), date(2026, 3, 15))
    assert str(Period.parse("2026-03-08").moved(*weeks)) == "2026-03-15"


@pytest.mark.parametrize(
    ("period", "is_in"),
    [
        ("2026-03-01", True),
        ("2026-04-01", True),
        ("2026-04-02", False),
        ("Q1", True),
        ("2025-03", False),
    ],
)
def test_what_lies_in_a_files_range(period, is_in):
    assert Period.parse(period).is_in(MARCH) == is_in
