"""A sentence written before its result may claim no direction, winner or verdict."""

import pytest

from analysis.results import Problem
from tests.samples import TOTAL
from tests.standins.model import python

pytestmark = pytest.mark.mode("seccomp")

SUMS = "a, b = df.revenue.iloc[0], df.revenue.iloc[1]; d = b / a - 1\n"


@pytest.mark.parametrize(
    ("sentence", "claim"),
    [
        ("f'Revenue rose by {d:.0%}.'", "rose"),
        ("f'Revenue fell by {abs(d):.0%}.'", "fell"),
        ("f'Revenue is up {d:.0%}'", "is up"),
        ("f'North had {a - b} more revenue than South.'", "more revenue than"),
        ("f'North sold the most: {a}.'", "North"),
        ("f'Revenue per order rose by {abs(d):.0%}.'.strip()", "rose"),
        ("f'A {d:.0%} increase, which matters'", "increase"),
        ("f'It rose by {abs(d):.0%}.' if len(df) > 1 else 'Too few rows.'", "rose"),
        ("f'Yes, it is {a}.'", "Yes"),
        ("f'There is a strong correlation: {d:.2f}'", "a strong correlation"),
        ("f'売上は{d:.0%}増加しました。'", "増加し"),
        ("f'Der Umsatz stieg um {d:.0%}.'", "stieg"),
        ('f\'Revenue {"rose" if d else "fell"} by {d:.0%}.\'', "rose by -63%"),
    ],
)
async def test_a_typed_claim_goes_back_and_is_then_left_out(ask, model, sentence, claim):
    model.will_say(*[python(f"{SUMS}answer({sentence}, value=d)")] * 2)
    answer = await ask("Did North beat South?")
    assert claim in model.requests[1][-1]["content"]
    assert answer.text == "" and answer.value == pytest.approx(-0.625, abs=0.001)
    assert [note.key for note in answer.cautions] == ["left_out"]


@pytest.mark.parametrize(
    "code",
    [
        "word = 'rose' if d > 0 else 'fell'; answer(f'Revenue {word} by {abs(d):.0%}.')",
        "if d > 0: answer(f'South rose by {d:.0%}.')\nelse: answer(f'North leads by {-d:.0%}.')",
        "answer(f'Revenue changed by {d:+.0%}.')",
        "answer(f'No. of orders, in decreasing order: {len(df)}')",
        "answer(f'I dropped {df.units.isna().sum()} rows.')",
        "answer(f'{df.region[0]} grew most.')",
        "answer(f'{(df.units.diff() > 0).sum()} orders rose.')",
        "least = 500; answer(f'{(df.revenue > least).sum()} are for more than 500.')",
        "answer(f\"North's highest sale is {df[df.region == 'North'].revenue.max()}.\")",
    ],
)
async def test_a_computed_claim_passes_at_once(ask, model, code):
    model.will_say(python(SUMS + code))
    assert (await ask()).text


@pytest.mark.parametrize("when", ["", " in Q1", " in the first quarter", " last year"])
async def test_prose_may_not_contradict_its_own_figures(ask, model, when):
    wrong = f"It rose from 1,200.5{when} to 450."
    model.will_say(python(f"{SUMS}print(a, b)"), wrong, "It fell to 450.")
    assert (await ask()).text == "It fell to 450."


async def test_printing_a_typed_figure_does_not_make_it_true(ask, model):
    model.will_say(python("print('Total: 8400', df.units.sum())"), *["It is 8,400."] * 3)
    with pytest.raises(Problem, match="unsupported_figures"):
        await ask()


async def test_a_figure_from_an_earlier_answer_may_be_repeated(ask, model):
    earlier = [{"role": "user", "content": "total?"}, {"role": "assistant", "content": "8412.4"}]
    model.will_say("It was about 8.4 thousand.")
    assert (await ask("again?", earlier=earlier)).text


async def test_a_currency_that_is_not_the_files_goes_back(ask, model, orders):
    model.will_say(*(python(f"answer(f'{sign}{{df.amount.max()}}')") for sign in "€$"))
    assert (await ask(files=[orders])).text == "$173.5"


async def test_a_reply_in_another_script_goes_back_once(ask, model):
    model.will_say(TOTAL, python("answer(f'合計は{df.revenue.sum():,.0f}です。')"))
    assert (await ask("売上の合計は？")).text == "合計は7,151です。"
    assert "Japanese" in model.requests[1][-1]["content"]

    model.will_say(TOTAL, TOTAL, TOTAL)
    assert (await ask("매출 합계는?")).value == (await ask("Total for 東京?")).value == 7151


@pytest.mark.parametrize(
    "replies",
    [
        [python(f"{SUMS}print(d)"), "It rose by 62.5%."],
        [python("print(df.dtypes)"), python(SUMS + "answer(f'It rose by {abs(d):.1%}.')")],
        ["Revenue rose steadily."],
        [python("n = len(df); answer('The best:', value='yes')")],
        [python("answer(f'It is {df.revenue.sum():,.0f} million.')")],
        [python("print(df.region)"), "Revenue is 5% of the target."],
        [python("df = pd.DataFrame({'revenue': [4123, 567]}); df.revenue.sum()")],
        [python("n = len(df); answer('In all', value=4123 + 567)")],
        [python("n = len(df); answer('In all', table=[-4123, -567])")],
        [python("pd.Series([4123, 567]).plot.bar()")],
        [python("print(df.head(0).units.mean())"), "The average is nan."],
    ],
)
async def test_what_was_not_computed_is_never_shown(ask, model, replies):
    model.will_say(*replies, replies[-1], replies[-1])
    with pytest.raises(Problem, match=r"unsupported_figures|no_value"):
        await ask()


async def test_one_bad_figure_costs_only_its_sentence(ask, model):
    look = "df.units.plot(title='Up 37%'); print(df.revenue.sum())"
    model.will_say(python(look), *["The total is 7,151. That is 3.9 times the target."] * 2)
    answer = await ask()
    assert (answer.text, answer.charts, len(answer.cautions)) == ("The total is 7,151.", [], 1)


async def test_a_name_with_digits_vouches_only_for_itself(ask, model, load):
    sly = await load("sly.csv", b"Total is 98765,n\n1,2\n3,4\n")
    model.will_say("It is 98765.", "The columns are Total is 98765 and n.")
    assert (await ask(files=[sly])).text.startswith("The columns")


@pytest.mark.parametrize(
    ("question", "reply", "value"),
    [
        ("How many?", "n = len(df)", 6),
        ("How many?", "print('Rows:', len(df))", 6),
        (
            "Sum up",
            "m = df.units.mean(); print(f'{m:.1f}'); print(len(df))",
            {"m": 3.3, "len(df)": 6},
        ),
    ],
)
async def test_a_small_models_output_is_its_result(ask, model, question, reply, value):
    model.will_say(python(reply))
    assert (await ask(question, by_example=True)).value == value


async def test_a_small_model_is_shown_the_cell_and_held_to_the_question(ask, model):
    rivals = "df[df.region != 'South']"
    model.will_say(
        python("df.units.max()"),
        python(f"{rivals}.units.max()"),
        python(f"{rivals}.region"),
        python(f"df.region[{rivals}.units.idxmax()]"),
    )
    assert (await ask("who is ahead of south?", by_example=True)).value == "West"
    assert model.requests[0][-1]["content"].endswith('("South" is in the column "region".)')


@pytest.mark.parametrize(
    ("question", "told"),
    [
        ("Of those, how many are large?", "asks how many"),
        ("When were the large ones?", "every column"),
    ],
)
async def test_a_small_model_that_gives_whole_rows_is_asked_for_less(ask, model, question, told):
    model.will_say(python("df[df.units > 3]"), python("int((df.units > 3).sum())"))
    assert (await ask(question, by_example=True)).value == 2
    assert told in model.requests[1][-1]["content"]


async def test_a_short_code_is_not_found_in_an_ordinary_word(ask, model, load):
    model.will_say(python("len(df)"))
    lands = await load("lands.csv", b"code,n\nARE,1\nUSA,2\n")
    await ask("How many are there?", files=[lands], by_example=True)
    assert "ARE" not in model.requests[0][-1]["content"]


@pytest.mark.parametrize("code", ["df.n.max()", "df.name.sum()"])
async def test_text_is_not_summed_or_ranked_as_if_it_were_numbers(ask, model, load, code):
    model.will_say(*[python(code)] * 3)
    with pytest.raises(Problem, match="text_as_number"):
        await ask(files=[await load("a.csv", b"name,n\na,9[8-12]\nb,10[7-15]\n")])


async def test_row_numbers_are_not_shown_but_other_labels_are(ask, model):
    model.will_say(python("df[df.units > 3].units"), python("df.units.set_axis(df.units.values)"))
    assert (await ask()).table.rows == [[9], [4]]
    assert (await ask()).table.rows[0] == [3, 3]
