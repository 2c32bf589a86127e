"""What a run notices goes back to the model, and to the user if it still stands."""

import pytest

from analysis.results import Problem
from cards.wording import word
from tests.standins.model import python

pytestmark = pytest.mark.mode("seccomp")

CUSTOMERS = b"customer,segment,target\nC0,A,10\nC1,A,20\nC2,B,30\n"
TWICE = b"customer,segment\nC0,A\nC0,B\nC1,A\nC2,B\nC3,B\n"
LOOSE = b"customer,zip,score\nc0,01001,s\nC1,01002,s\nC2,10001,3\nC3,10002,4\nC9,10003,5\n"

WITHHELD = {
    "df[df.city == 'tokyo'].qty.sum()": "No row has “tokyo” in “city”. Nearest to it: “Tokyo”.",
    "df.loc[df['city'] == 'Tokio', 'qty'].mean()": "Nearest to it: “Tokyo”",
    "len(df.query('city == \"Sao Paulo\"'))": "Nearest to it: “São Paulo”",
    "df[df.city.isin(['Tokyo', 'Osaca'])].qty.sum()": "Nearest to it: “Osaka”",
    "df[df.city != 'osaka'].qty.sum()": "Nearest to it: “Osaka”",
    "df[df.city.str.contains('paulo')].qty.sum()": "Nearest to it: “São Paulo”",
    "df[df.city.str.lower() == 'Tokyo'].qty.sum()": "No row has “Tokyo”",
    "df.groupby('city').qty.sum().get('Tokio', 0)": "Nearest to it: “Tokyo”",
    "df.groupby('city').qty.sum().get('Lima', 0)": "No row has “Lima”",
    "df.groupby('city').qty.sum()['Tokio']": "Nearest to it: “Tokyo”",
    "def f(c): return df[df.city == c].qty.sum()\nf('Tokio')": "Nearest to it: “Tokyo”",
    "df[df.city == '東京'].qty.sum()": "No row has “東京” in “city”. It has values such as",
    "(df.city == 'Coffee').sum()": "No row has “Coffee” in “city”",
    "df[df.id == 7].qty.sum()": "No row has “7” in “id”. It has values such as “1000”",
    "len(df[df.id == '1003'])": "mistook numbers for text",
    "df[df.date.dt.year == 2025].qty.sum()": "runs from 2026-01-01 to 2026-03-15",
    "df[df.date > today].qty.sum()": "no rows for that period",
    "df['city'] = df.city.str.strip(); df[df.city == 'tokyo'].qty.sum()": "Nearest to it: “Tokyo”",
    "c = 'Tokio'; df[df.city.str.lower() == c.lower()].qty.sum()": "Nearest to it: “tokyo”",
    "df[df.city.str.contains('Tokio|Osaka')].qty.sum()": "Nearest to it: “Tokyo”",
    "df[df.date.dt.month == '2'].qty.sum()": "mistook numbers for text",
    "df[df.margin > 30].qty.sum()": "scale of the percentages",
    "answer(f'It is {df.margin.mean():.1f}%')": "scale of the percentages",
    "(df.city == 'Lisbon').sum()": "No row has “Lisbon”",
    "df['size'].max()": "treated the numbers as text",
    "df['profit'].sum()": "has no column “profit”",
    "df[df.qty > 9].qty.mean()": "no usable value",
    "answer(f'It is {df[df.qty > 4].qty}')": "no usable value",
}

CAUTIONED = {
    "df['k'] = df.customer.where(df.qty > 1); c = tables['customers.csv']\n"
    "c['k'] = c.customer.where(c.index > 0); df.merge(c, on='k', how='left').qty.sum()": (
        "Rows with nothing in “k” were paired"
    ),
    "df.merge(tables['loose.csv'], how='left').qty.sum()": "also spells “C0” as “c0”",
    "df.join(tables['loose.csv'].set_index('customer'), on='customer').qty.sum()": "“C0” as “c0”",
    "df.customer.map(tables['loose.csv'].set_index('customer').zip).count()": "“C0” as “c0”",
    "df[~df.customer.isin(set(tables['loose.csv'].customer))].id": "“C0” as “c0”",
    "pd.DataFrame({'zip': ['1001']}).merge(tables['loose.csv'], how='left')": "“1001” as “01001”",
    "(df.customer == 'C10').sum()": "No row has “C10”",
    "df[df.city.apply(lambda city: city == 'Tokio')].qty.sum()": "No row met the condition",
    "df.amount.sum() * 0.92": "the number 0.92",
    "df['cost'] = df.city.map({'Tokyo': 13.4}); df.cost.sum()": "the number 13.4",
    "pd.merge(left=df, right=tables['twice.csv']).qty.sum()": "may be too high",
    "df['size'].apply(lambda x: pd.to_numeric(x, errors='coerce')).sum()": "lost in converting",
    "(df.city == 'Paris').sum()": "No row has “Paris” in “city”",
    "df[df['product'] == 'Tea'].qty.sum()": "also spells “Tea” as “tea”",
    "df[df.time <= '2026-01-31'].qty.sum()": "One row from later on 2026-01-31 was left out",
    "pd.to_numeric(df['size'], errors='coerce').sum()": "lost in converting it: “large”",
    "df[['size']].apply(pd.to_numeric, errors='coerce').sum()": "lost in converting it",
    "pd.to_numeric(df[df.city == 'Osaka'].city, errors='coerce').sum()": "such as “Osaka”",
    "df.groupby(pd.cut(df.qty, [1, 3, 5])).amount.sum()": "15 values in “qty” were lost",
    "df.amount.dropna().astype(int).sum()": "73 values in “amount” were lost",
    "df.merge(tables['twice.csv']).qty.sum()": "The total of “qty” may be too high",
    "len(pd.merge(df, tables['twice.csv'], on='customer'))": "repeated rows",
    "len(df.join(tables['twice.csv'].set_index('customer'), on='customer'))": "repeated rows",
    "df.merge(tables['customers.csv'], how='left').target.sum()": "The total of “target” may be",
}

ONLY_SAID = {
    "keep('all', df.merge(tables['customers.csv'], how='left')); answer('Here it is.')": (
        "18 rows of orders.csv have no match in the other table. They were kept"
    ),
    "df.merge(tables['customers.csv'].drop_duplicates('segment')).qty.sum()": "37 rows of orders",
    "tables['customers.csv'].merge(df, how='left').qty.sum()": "18 rows of orders.csv have no",
    "df.merge(tables['customers.csv'], how='left').groupby('segment').qty.sum()": "18 rows of",
    "df.groupby('customer').qty.sum().reset_index().merge(tables['customers.csv'])": (
        "One row that I had calculated has no match"
    ),
    "tables['customers.csv'].merge(df.drop_duplicates('customer')).target.sum()": (
        "One row of orders.csv has no match"
    ),
    "t = tables['loose.csv']; t.assign(again=t.score)[['score', 'again']].apply(pd.to_numeric, "
    "errors='coerce').sum()": "I treated 4 cells that say “s” as blank, in: score, again.",
    "df[df.date.dt.month_name() == 'March'].qty.sum()": "only part of 2026-03-01",
    "df.set_index('date').loc['2026-03'].qty.sum()": "only part of 2026-03-01 – 2026-03-31",
    "df.columns = df.columns.str.upper(); df.groupby(df.DATE.dt.month).QTY.sum()": "only part",
    "df.merge(tables['customers.csv']).qty.sum()": "18 rows of orders.csv have no match",
    "tables['customers.csv'].merge(df).qty.sum()": "18 rows of orders.csv have no match",
    "df[df.date.dt.month == 3].qty.sum()": "only part of 2026-03-01 – 2026-03-31",
    "df[df.date.between(today - pd.Timedelta(days=6), today)].qty.sum()": (
        "only part of 2026-03-12 – 2026-03-18"
    ),
    "df.groupby(df.date.dt.to_period('M')).qty.sum()": "only part of 2026-03:",
    "df.set_index('date').qty.resample('MS').sum()": "only part of 2026-03:",
    "df.city.value_counts().idxmax()": "a tie between “Tokyo”, “Osaka”",
    "n = df.city.value_counts(); answer(n.index[0] + ' leads', value=n.index[0], table=n)": "a tie",
}

SOUND = [
    "m = df.merge(tables['customers.csv'], how='left'); keep('m', m[m.segment.isna()]); len(m)",
    "m = df.merge(tables['twice.csv'], how='outer', indicator=True); len(m[m._merge != 'both'])",
    "tables['customers.csv'].merge(df.groupby('customer').qty.sum().nlargest(1).reset_index())",
    "tables['customers.csv'].merge(df.drop_duplicates('customer'), how='left').target.sum()",
    "import re\ndf[df.city.str.contains('(tokyo|osaka)', flags=re.I)].qty.sum()",
    "df[df.id.isin([1003, '1003'])].qty.sum()",
    "df[['city', 'size', 'qty']].groupby('city').max().qty.max()",
    "c = tables['customers.csv']; df.merge(c[c.segment == 'A']).qty.sum()",
    "answer(f'It is {df.margin.mean():.1%} percent')",
    "late = df[df.date > '2026-02-01']; late[late['product'] == 'Cake'].qty.sum()",
    "late = df[df.date > '2026-02-01']; len(late[late['product'].str.lower() == 'cake'])",
    "(df.qty == 0).sum()",
    "(df.date > today).sum()",
    "df[df.amount > 1e6].qty.sum()",
    "big = df[df.qty > 9]; answer(f'{len(big)} orders are over 9.', table=big)",
    "df[df.city != 'Total'].qty.sum()",
    "df[df.city.isin(['Tokyo', 'tokyo', 'TOKYO'])].qty.sum()",
    "df[df['product'].str.lower() == 'tea'].qty.sum()",
    "df[df.city.str.contains('paulo', case=False)].qty.sum()",
    "df[df.date.dt.month == 2].qty.sum()",
    "early = df[df.date < '2026-03-01']; early.groupby(early.date.dt.month).qty.sum()",
    "df.merge(tables['customers.csv'], how='left').groupby('segment', dropna=False).qty.sum()",
    "df.merge(tables['twice.csv'].drop_duplicates('customer')).qty.sum()",
    "pd.to_numeric(df.qty, errors='coerce').sum()",
]


@pytest.fixture
async def files(load, orders):
    lists = {"customers.csv": CUSTOMERS, "twice.csv": TWICE, "loose.csv": LOOSE}
    return [*[await load(name, content) for name, content in lists.items()], orders]


@pytest.mark.parametrize("code", WITHHELD)
async def test_a_result_that_would_mislead_is_withheld(ask, model, files, code):
    model.will_say(*[python(code)] * 3)
    with pytest.raises(Problem) as raised:
        await ask("profit in Tokio?", files=files)
    assert WITHHELD[code] in word(raised.value.note)


@pytest.mark.parametrize("code", CAUTIONED)
async def test_a_doubt_goes_back_once_and_is_then_shown(ask, model, files, code):
    model.will_say(python(code), python(code))
    (caution,) = (await ask("Paris or C10?", files=files)).cautions
    assert CAUTIONED[code] in word(caution)


async def test_a_value_that_only_begins_a_word_of_the_question_was_not_asked_for(ask, model, files):
    model.will_say(*[python("(df.city == 'L').sum()")] * 3)
    with pytest.raises(Problem):
        await ask("How many did we lose?", files=files)


@pytest.mark.parametrize("code", ONLY_SAID)
async def test_a_fact_of_the_file_is_shown_at_once(ask, model, files, code):
    model.will_say(python(code))
    (caution,) = (await ask(files=files)).cautions
    assert ONLY_SAID[code] in word(caution)


@pytest.mark.parametrize("code", SOUND)
async def test_true_zeros_and_sound_code_pass_at_once(ask, model, files, code):
    model.will_say(python(code))
    answer = await ask(files=files)
    assert answer.cautions == [] and answer.workings.selections


async def test_the_model_is_offered_the_real_value_and_the_user_told_of_the_change(
    ask, model, orders
):
    model.will_say(*(python(f"len(df[df.city == '{city}'])") for city in ("Tokio", "Tokyo")))
    answer = await ask("orders in Tokio?", files=[orders])
    assert 'The nearest values are ["Tokyo"]' in model.requests[1][-1]["content"]
    assert answer.value == 25 and "No row has “Tokio”" in word(*answer.cautions)


async def test_the_model_may_say_what_the_data_lacks(ask, model, orders):
    model.will_say(python("df[df.city == 'Paris'].qty.sum()"), "Paris is not there, but Osaka is.")
    assert (await ask("Paris?", files=[orders])).text.startswith("Paris is not")


@pytest.mark.parametrize("prose", ["The total is 0.", "Tokio sold nothing."])
async def test_a_zero_that_was_printed_is_not_shown_either(ask, model, orders, prose):
    model.will_say(python("print(df[df.city == 'Tokio'].qty.sum())"), *[prose] * 3)
    with pytest.raises(Problem, match="found_misspelt"):
        await ask(files=[orders])
    assert "Tokyo" in model.requests[1][-1]["content"]


async def test_a_doubt_about_a_look_stays_with_its_figure(ask, model, files):
    joined = python("print(df.merge(tables['twice.csv']).qty.sum())")
    model.will_say(joined, python("print(len(df))"), "It is 278 in 74 orders.")
    assert "too high" in word(*(await ask(files=files)).cautions)

    model.will_say(joined, python("print(df.qty.sum())"), "It is 220.")
    assert (await ask(files=files)).cautions == []


async def test_no_rows_go_back_once_and_then_get_through(ask, model):
    model.will_say(*[python("df[df.units > 99]")] * 2)
    assert (await ask()).table.row_count == 0


async def test_a_failed_repair_leaves_the_first_result_with_its_caution(ask, model, orders):
    lossy = "pd.to_numeric(df['size'], errors='coerce').max()"
    model.will_say(python(lossy), *[python("1 / 0")] * 3)
    answer = await ask(files=[orders])
    assert (answer.value, answer.code, len(answer.cautions)) == (12, lossy, 1)


@pytest.mark.parametrize(
    ("days", "is_partial"),
    [
        ("pd.bdate_range('2026-01-01', '2026-02-27')", False),
        ("pd.bdate_range('2026-01-01', '2026-02-26')", True),
        ("pd.date_range('2026-01-01', '2026-12-01', freq='MS')", False),
        ("pd.date_range('2026-01-01', '2026-12-31', freq='ME')", False),
    ],
)
async def test_a_period_is_whole_at_the_files_own_pace(runner, load, days, is_partial):
    text = await runner.execute(f"pd.DataFrame({{'day': {days}, 'n': 1}}).to_csv(index=False)", [])
    file = await load("days.csv", text.value.encode())
    outcome = await runner.execute("df.groupby(df.day.dt.month).n.sum()", [file])
    assert [each.kind for each in outcome.findings] == ["partial"] * is_partial
