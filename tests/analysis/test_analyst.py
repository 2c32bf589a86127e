"""The loop, through the real openai client and the real sandbox."""

import asyncio

import pytest
from aiohttp import web

from analysis.meter import metering
from analysis.model import Said
from analysis.results import Problem
from analysis.scripts import code_in
from tests.samples import TOTAL
from tests.standins.model import Held, completion, error, python

pytestmark = pytest.mark.mode("seccomp")


@pytest.mark.parametrize("base", ["/v1/", "/openai/v1/", "/v1beta/openai/"])
async def test_a_plain_question_takes_one_call(ask, model, base):
    model.will_say(f"Sure, it is 12.\n{TOTAL}\nResult: 99")
    answer = await ask(base=base)
    assert (answer.text, answer.value) == ("The total is 7,151.00.", 7151)
    assert [(source.name, source.row_count) for source in answer.sources] == [("sales.csv", 6)]


async def test_failed_code_goes_back_with_its_error(ask, model):
    model.will_say(python("df['takings'].sum()"), python("total = 1"), TOTAL)
    assert (await ask()).value == 7151
    assert "KeyError: 'takings'" in model.requests[1][-1]["content"]
    assert "gave no result" in model.requests[2][-1]["content"]


async def test_printing_lets_the_model_look_further_and_explain(ask, model):
    first = "print(df.revenue.sum())"
    second = "df.plot.bar(x='region', y='units'); print(df.revenue.max() / df.revenue.sum())"
    model.will_say(python(first), python(second), "One order is 43% of about 7.2 thousand.")
    answer = await ask()
    assert "7151.0" in model.requests[1][-1]["content"]
    assert (answer.text, answer.code) == (
        "One order is 43% of about 7.2 thousand.",
        f"{first}\n\n{second}",
    )
    assert len(answer.charts) == len(answer.sources) == 1


@pytest.mark.parametrize(
    "invention",
    [
        "The total is 8,400.",
        python("answer('The total is 8,400.')"),
        python("answer('It is', value=8400)"),
        python("said = 'It is 8,400 for ' + str(len(df)); answer(said)"),
        python("answer('It is 8,400 for {0:.2f}'.format(len(df)))"),
        python("total = 8400\nanswer(f'It is {total:,} for {len(df)}')"),
        python("answer('By region', table=pd.Series({'all': 8400}))"),
        python("8400"),
        python("f'It is 8,400 for {len(df)}'"),
        python("df.units.plot(title='In all 8,400')"),
    ],
)
async def test_an_invented_figure_goes_back_and_is_never_shown(ask, model, invention):
    model.will_say(invention, TOTAL)
    assert (await ask()).value == 7151
    assert "400. Reply" in model.requests[1][-1]["content"]

    model.will_say(*[invention] * 3)
    with pytest.raises(Problem, match="unsupported_figures"):
        await ask()


async def test_a_winner_typed_before_the_result_goes_back_and_then_is_left_out(ask, model):
    guess = python("answer('North leads.', 'North', df.groupby('region').revenue.sum())")
    model.will_say(guess, guess)
    answer = await ask("who leads?")
    assert "North" in model.requests[1][-1]["content"]
    assert (answer.text, answer.value, answer.table.row_count) == ("", None, 3)

    model.will_say(python("answer(f'North sold {df[df.region == \"North\"].units.sum()}.')"))
    assert (await ask("and the top of the map?")).text == "North sold 5."


async def test_a_winner_picked_by_hand_from_two_computed_rivals_goes_back(ask, model):
    sums = "north, west = (df[df.region == name].units.sum() for name in ('North', 'West'))"
    model.will_say(
        python(f"{sums}\nanswer(f'North sold most: {{north}}.')"),
        python(f"{sums}\nanswer(f'North {{north}}, West {{west}}.')"),
    )
    assert (await ask("North or West?")).text == "North 5, West 10."


async def test_talk_may_give_the_shape_but_not_a_figure_that_is_only_in_the_profile(ask, model):
    model.will_say("There were 9 returns.", "The file has 6 rows and 4 columns.")
    assert (await ask()).text == "The file has 6 rows and 4 columns."


async def test_a_winner_in_prose_needs_a_run_but_a_list_of_values_does_not(ask, model):
    model.will_say("South sold the most.", "The regions are North, South and West.")
    assert (await ask()).text.startswith("The regions")
    assert "South" in model.requests[1][-1]["content"]


@pytest.mark.parametrize(
    "sentence",
    [
        "f'Across all 6 rows of 2026: {df.units.sum()}'",
        "f'The 75th percentile is {df.units.quantile(0.75)}'",
        "f'North: {df.groupby(df.region).units.sum().North}'",
        "'North' if df.units.sum() > 5 else 'South'",
        "'{0:.1f} in all'.format(df.units.sum())",
    ],
)
async def test_computed_sentences_pass_at_once(ask, model, sentence):
    model.will_say(python(f"answer({sentence})"))
    assert (await ask()).text


@pytest.mark.parametrize(
    "code", ["answer(f'It is {df[df.units > 99].units.mean()}')", "n = 1; answer('It is {n}')"]
)
async def test_a_sentence_with_no_value_in_it_goes_back(ask, model, code):
    model.will_say(python(code), TOTAL)
    assert (await ask()).value == 7151


async def test_an_answer_typed_from_a_look_keeps_its_source_code_and_chart(ask, model):
    look = "df.units.plot(); print(df.revenue.sum())"
    model.will_say(python(look), python("answer('It is 7,151.')"))
    answer = await ask()
    assert answer.code.startswith(look) and len(answer.sources) == len(answer.charts) == 1


async def test_a_sentence_may_repeat_the_question_and_the_codes_own_numbers(ask, model):
    model.will_say(python("answer(f'Top 4 over 777: {len(df.head(4))}')"))
    assert (await ask("orders over 777?")).text == "Top 4 over 777: 4"


GREEDY = python("np.ones(10**10).sum()")


@pytest.mark.parametrize("hides_cells", [False, True])
async def test_code_that_hits_a_limit_gets_one_repair(ask, model, hides_cells):
    model.will_say(GREEDY, TOTAL)
    assert (await ask(hides_cells=hides_cells)).value == 7151
    assert "memory limit" in model.requests[1][-1]["content"]

    model.will_say(GREEDY, python("np.ones(10**11).sum()"))
    with pytest.raises(Problem, match="code_stopped_memory"):
        await ask(hides_cells=hides_cells)


async def test_code_that_hit_a_limit_is_not_run_again(ask, model):
    model.will_say(GREEDY, GREEDY)
    with metering("turn", "") as spent, pytest.raises(Problem, match="code_stopped_memory"):
        await ask()
    assert spent.stops == {"memory": 1}


async def test_words_before_earlier_code_are_no_ground_for_a_figure(ask, model):
    said = f"It is 8,400.\n{TOTAL}\nResult:\nThe total is 7,151.00."
    earlier = [{"role": "user", "content": "total?"}, {"role": "assistant", "content": said}]
    model.will_say("It was 8,400.", "It was 7,151.")
    assert (await ask(earlier=earlier)).text == "It was 7,151."


async def test_looking_for_ever_is_bounded(ask, model):
    model.will_say(*[python(f"print(len(df) + {n})") for n in range(5)])
    with pytest.raises(Problem, match="no_conclusion"):
        await ask()


@pytest.mark.parametrize(
    ("replies", "problem"),
    [
        (lambda: [error(401)], "model_key"),
        (lambda: [error(404)], "model_unknown"),
        (lambda: [error(400, "content_filter")], "model_refused"),
        (lambda: [error(429) for _ in range(3)], "model_busy"),
        (lambda: [completion(None, "content_filter")], "model_refused"),
        (lambda: [completion("```python\ndf.revenue", "length")], "model_unfinished"),
        (lambda: [completion("```python\ndf.revenue", "error")], "model_unfinished"),
        (lambda: [completion(f"<think>{TOTAL}")], "model_unfinished"),
        (lambda: [completion(None)], "model_unfinished"),
        (lambda: [completion(None, "content_filter: PROHIBITED_CONTENT")], "model_refused"),
        (lambda: [error(400, message="API key not valid. Please pass one.")], "model_key"),
        (lambda: [error(402)], "model_quota"),
        (lambda: [{"choices": []}], "model_down"),
        (lambda: [web.Response(text="<html>Sign in</html>")], "model_down"),
    ],
)
async def test_each_failure_of_the_model_has_its_cause(ask, model, replies, problem):
    model.will_say(*replies())
    with pytest.raises(Problem, match=problem):
        await ask()


async def test_a_model_that_never_replies(ask, model):
    held = Held("Too late.")

    async def never(messages):
        return held

    model.rule = never
    with pytest.raises(Problem, match="model_slow"):
        await ask(seconds=0.2)
    held.release.set()


async def test_a_gateway_that_keeps_the_line_open_with_blanks(ask, model):
    async def blanks():
        for _ in range(500):
            yield b" "
            await asyncio.sleep(0.02)

    model.will_say(web.Response(body=blanks()))
    with pytest.raises(Problem, match="model_slow"):
        await ask(seconds=0.5)


@pytest.mark.parametrize(
    "content",
    [
        f"<think>{python('1 / 0')}</think>{TOTAL}",
        [
            {"type": "thinking", "thinking": [{"type": "text", "text": python("1 / 0")}]},
            {"type": "text", "text": TOTAL},
        ],
    ],
)
async def test_reasoning_before_the_reply_is_counted_and_not_run(ask, model, content):
    used = {"prompt_tokens": 900, "completion_tokens": 30, "total_tokens": 5000}
    model.will_say(completion(content) | {"usage": used})
    with metering("turn", "") as spent:
        assert (await ask()).value == 7151
    assert spent.tokens.total() == 5000


@pytest.mark.parametrize("before", ["", "<think>Hm.</think>", "Hm.\n</think>\n\n"])
@pytest.mark.parametrize(
    "reply", [python("df.text.str.contains('</think>').sum()"), "Some cells hold `</think>`."]
)
def test_a_reply_may_quote_the_tag_that_ends_reasoning(before, reply):
    assert Said(content=before + reply).text == reply


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("No code here.", ""),
        ("Thanks", ""),
        ("The df has no such column.", ""),
        ("total = df.units.sum()\ntotal", "total = df.units.sum()\ntotal"),
        ("```\ndf\n```", "df"),
        ("The total is:\n```\n7151.0\n```", ""),
        ("``` python\na\n```", "a"),
        ("```Python\r\na\r\n```\r\n", "a"),
        ("```py\na\n```\nthen\n```python\nb\n```", "a\nb"),
        ("```python\na\n```\nOutput:\n```\n5\n```", "a"),
        ("1. Run:\n   ```python\n   if a:\n       b\n   ```", "if a:\n    b"),
        ("```sql\nSELECT 1\n```", ""),
        ("```python\na", "a"),
        ("~~~python\na\n~~~", "a"),
        ("```python a```", "a"),
        ("```python\na\n``` That is all.", "a"),
    ],
)
def test_finding_the_code(reply, code):
    assert code_in(reply) == code
