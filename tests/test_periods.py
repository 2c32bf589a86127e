"""Finding and changing the periods that saved code spells out."""

from datetime import date

import pytest

from bot.replay.in_code import in_code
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
