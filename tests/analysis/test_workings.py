"""The line that says how an answer was worked out, the rows behind it, and its units."""

import pytest

from cards import content, workings

pytestmark = pytest.mark.mode("seccomp")

LINES = {
    "df.nlargest(9, 'id').query('qty == 1').id.max()": (
        "highest id, over 2 of 74 rows, taking the top 9 by id where qty is 1"
    ),
    "df.groupby('city').get_group('Osaka').qty.sum()": (
        "total of qty, over 25 of 74 rows where city is “Osaka”"
    ),
    "df.loc[0, 'qty'] = 0; df.qty.sum()": "total of qty (adjusted), over all 74 rows",
    "df.groupby('city').qty.sum().mean()": (
        "total of qty by city, over all 74 rows. Then: the average of those results"
    ),
    "df[df.duplicated('city', keep=False)].id": "74 of 74 rows where city is repeated",
    "df[~df.duplicated()].id": "74 of 74 rows where repeated rows are left out",
    "df.qty.sum(); df.id.max(); df.groupby(pd.cut(df.id, 2)).agg({'id': 'max', 'qty': 'sum'})": (
        "highest id and total of qty, overall and by band of id, over all 74 rows"
    ),
    "df.groupby('city').qty.sum() / df.qty.max()": (
        "highest qty overall, total of qty by city, over all 74 rows"
    ),
    "df.qty.sum()": "total of qty, over all 74 rows",
    "df.amount.mean()": "average of amount, over all 74 rows (1 with no amount)",
    "df[df.city == 'Tokyo'].qty.sum()": "total of qty, over 25 of 74 rows where city is “Tokyo”",
    "df.loc[3 < df['qty'], 'qty'].max()": "highest qty, over 29 of 74 rows where qty is above 3",
    "len(df[~df.city.isin(['Tokyo', 'Osaka'])])": (
        "count of rows, over 24 of 74 rows where city is not “Tokyo” or “Osaka”"
    ),
    "(df.qty == 5).sum()": "count of rows, over 14 of 74 rows where qty is 5",
    "most = 2\ndf.query('`qty` <= @most & city == \"Osaka\"').shape[0]": (
        "count of rows, over 10 of 74 rows where qty is at most 2 and city is “Osaka”"
    ),
    "m = df.qty > 4\nm |= df.amount.isna()\ndf[m].city.nunique()": (
        "count of different values of city, over 15 of 74 rows where qty is above 4 or amount is "
        "blank"
    ),
    "df[(df.date >= '2026-02-02') & (df.date < '2026-02-09')].qty.sum()": (
        "total of qty, over 7 of 74 rows where date is from 2026-02-02 to 2026-02-08"
    ),
    "df[df.date.dt.month == 2].qty.sum()": (
        "total of qty, over 28 of 74 rows where month of date is 2"
    ),
    "df['m'] = df.date.dt.to_period('M'); df.groupby(['m', 'city']).qty.sum()": (
        "total of qty by month of date and city, over all 74 rows"
    ),
    "df.groupby('city').agg(n=('id', 'count'), most=('qty', 'max'))": (
        "count of id, highest qty by city, over all 74 rows"
    ),
    "df.city.value_counts()": "count of rows by city, over all 74 rows",
    "(df.qty * df.margin).sum()": "total of qty × margin, over all 74 rows",
    "df.sort_values('id', ascending=False).head(3)": "3 of 74 rows, taking the top 3 by id",
    "df.dropna(inplace=True); df.qty.sum()": (
        "total of qty, over 73 of 74 rows where no cell is blank"
    ),
    "df[df.qty.map(lambda n: n > 4)].qty.sum()": (
        "total of qty, over 14 of 74 rows where a calculated condition holds"
    ),
    "df[df.qty == 5].qty.sum() / df.qty.sum()": (
        "total of qty, over 14 of 74 rows where qty is 5; total of qty, over all 74 rows"
    ),
    "t = df.groupby('city').qty.sum(); t[t > 73]": (
        "total of qty by city, over all 74 rows. Of the results, those were taken where qty is "
        "above 73"
    ),
}

SENTENCES = {
    "answer(f'{1234.5:,.0f} {-0.5:.0f} {2.675:.2f} {0.125:.0%}')": "1,235 -1 2.68 13%",
    "answer('%.0f %s ' % (2.5, 0.1) + '{:.1f} {}'.format(0.25, 0.1))": "3 0.1 0.3 0.1",
    "answer(f'{round(2.5)} {np.round(0.5)} {pd.Series([1.005]).round(2)[0]}')": "3 1.0 1.01",
    "answer(f'It is {10000 / 3}, at 35.6894875.')": "It is 3,333.33, at 35.6894875.",
    "df.amount.max()": "The result is $173.50",
    "round(df.amount.max(), 0)": "The result is $174",
    "pd.Series([1234.5]).map('{:,.0f}'.format)[0] + format(2.5, ' .0f')": "The result is 1,235 3",
    "df.amount.count()": "The result is 73",
    "df['amount'] = df.amount * 100; df.amount.max()": "The result is 17,350",
    "df.margin.mean()": "The result is 36.5%",
    "m = df.margin.mean(); answer(f'{m:.1%} or {m * 100:.1f}%')": ("36.5% or 36.5%"),
}


@pytest.fixture
def answer_of(runner, orders):
    async def answer_of(code):
        outcome = await runner.execute(code, [orders])
        assert not outcome.error
        return outcome.answer(code, [orders])

    return answer_of


@pytest.mark.parametrize("code", LINES)
async def test_the_line(answer_of, code):
    assert workings.line(await answer_of(code)) == f"From orders.csv: {LINES[code]}."


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("df[~df.customer.isin(other.customer)]", "where customer is not in “list.csv”"),
        ("df[df.customer.isin(set(other.customer))]", "where customer is also in “list.csv”"),
        ("s = set(other.customer); s.add('C1'); df[df.customer.isin(s)]", "where customer is “C"),
        ("both[both._merge != 'both']", "where the tables do not match"),
        ("both.query('_merge == \"right_only\"')", "where the row is only in “list.csv”"),
        ("df.merge(other, how='left_anti')", "where the row is only in “orders.csv”"),
    ],
)
async def test_the_line_says_which_rows_match(runner, load, orders, code, words):
    files = [await load("list.csv", b"customer,target\nC0,1\nC9,2\n"), orders]
    code = f"other = tables['list.csv']; both = df.merge(other, 'outer', indicator=True)\n{code}"
    assert words in workings.line((await runner.execute(code, files)).answer(code, files))


async def test_where_the_calculation_is_not_understood_the_line_claims_nothing(answer_of):
    answer = await answer_of("sum(n for n in df.qty if n > 4)")
    assert (answer.value, workings.line(answer)) == (70, "From orders.csv (74 rows).")


@pytest.mark.parametrize("code", SENTENCES)
async def test_figures_round_as_in_excel_and_keep_their_units(answer_of, code):
    assert content.sentence(await answer_of(code)) == SENTENCES[code]


async def test_a_tables_units_follow_its_columns(answer_of):
    code = "df.groupby('city').agg(a=('amount', 'max'), n=('amount', 'count'), m=('margin', 'max'))"
    grid = content.grid((await answer_of(f"{code}.reset_index()")).table, 1, 9)
    assert grid.headings == ["city", "a ($)", "n", "m"]
    assert grid.columns == [["Osaka"], ["173.50"], ["25"], ["73%"]]


async def test_a_list_of_key_figures_is_not_all_shown_in_per_cent(answer_of):
    table = "pd.Series({'Share': share, 'Mean': df.amount.mean()})"
    code = f"share = (df.qty > 4).mean(); answer(f'Share: {{share:.1%}}', table={table})"
    assert "%" not in (await answer_of(code)).table.units


async def test_the_rows_behind_a_total_add_up_to_it(answer_of):
    answer = await answer_of("df.loc[df.city == 'Osaka', 'amount'].sum()")
    rows = answer.behind
    assert rows.columns[:3] == ["id", "city", "amount"] and rows.row_count == 25
    assert {row[1] for row in rows.rows} == {"Osaka"}
    assert sum(row[2] for row in rows.rows) == answer.value


async def test_later_changes_do_not_reach_the_rows_behind(answer_of):
    shuffle = "df.sort_values('qty', ignore_index=True, inplace=True)"
    code = f"t = df[df.qty == 5].qty.sum(); {shuffle}; t"
    assert {row[1] for row in (await answer_of(code)).behind.rows} == {5}


@pytest.mark.parametrize(
    "code",
    [
        "df.qty.sum()",
        "big = df[df.qty > 4]; answer(f'{len(big)} are.', table=big)",
        "df[df.qty > 4].qty.reset_index(drop=True).sum()",
        "df[df.qty > 4].groupby('city').qty.sum()['Osaka']",
        "df[df.qty > 4].qty.sum() - df[df.qty < 2].qty.sum()",
    ],
)
async def test_no_rows_are_offered_unless_one_filter_is_behind_it(answer_of, code):
    assert (await answer_of(code)).behind is None


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("class A:\n  __n = 2\n  def f(self): return self.__n\nclass B(A):\n"
         "  def f(self): return super().f() + 1\nB().f()", 3),
        ("def f(least):\n  return len(df.query('qty > @least'))\nf(4)", 14),
        ("match len(df):\n  case 74 | -1: n = 1\n  case _: n = 2\nn", 1),
        ("bool((df.round({'amount': 0}).margin == df.margin).all())", True),
        ("pd.Series([123456789.0]).round(8)[0]", 123456789),
        ("df.qty += 1\ndf.index.name = 'n'\n[df.qty.max(), df.index.name]", [6, "n"]),
        ("a = b = [1]\na += [2]\nb", [1, 2]),
        ("df.loc[df.qty > 1, 'qty'] += 1\ndel df['id']\n[df.qty.max(), df.shape[1]]", [6, 9]),
        ("'%(a)s %%' % {'a': 1.5}", "1.5 %"),
        ("n = 5\nf'{n=} {n:>{n}} {1.5!r}'", "n=5     5 1.5"),
        ("dict(name=1, owner=2, function=3, self=4)['self']", 4),
        ("[1 < 2 < 3, np.arange(6).reshape(2, 3)[1, ::2].tolist()]", [True, [3, 5]]),
    ],
)  # fmt: skip
async def test_watching_changes_no_meaning(answer_of, code, value):
    assert (await answer_of(code)).value == value
