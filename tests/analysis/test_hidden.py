"""The analyst loop with cells hidden. tests/teams/test_hidden_cells.py has whole conversations."""

import uuid
from typing import get_args

import pytest

from analysis import hidden
from analysis.analyst import Inquiry
from analysis.checks.doubts import ONLY_SAID
from analysis.checks.review import Retry
from analysis.checks.runs import Run
from analysis.model import Model
from analysis.outcome import Outcome
from analysis.prompts import hidden_texts
from analysis.results import Answer, Problem
from analysis.running import Question
from analysis.transcript import Transcript
from analysis.workings import FindingKind
from bot.conversation.history import as_typed, clean_recap, exchange
from bot.storage.conversation import Conversation, Turn
from bot.storage.options import Waiting
from cards.wording import LANGUAGES, say, speaking, word
from tests.analysis.conftest import NOW
from tests.standins.model import API_KEY, python

pytestmark = pytest.mark.mode("landlock")


@pytest.fixture
async def client(cloud):
    client = Model("scripted", API_KEY, f"{cloud.url}/v1", 30, by_example=True, hides_cells=True)
    yield client
    await client.aclose()


@pytest.fixture
def inquire(client, runner, sales, tmp_path):
    async def inquire(question, *earlier):
        turns = [*earlier, {"role": "user", "content": question}]
        asked = Question(turns, [sales], NOW, lambda: tmp_path / uuid.uuid4().hex)
        return (await Inquiry(client, runner, "Be plain.", asked, word).answer()).answer

    return inquire


async def test_a_small_model_is_shown_how_to_match_and_not_the_cell(inquire, model):
    model.will_say(
        python('df[df["region"] == "north"]["units"].sum()'),
        python('print(df[df["region"].str.lower() == "north"]["revenue"].max())'),
    )
    assert (await inquire("largest revenue in north?")).value > 0
    sent = str(model.requests)
    assert '.str.lower() == "blue"' in sent and "a like one is" in sent
    assert not any(cell in sent for cell in ("North", "South", "1200.5", "2026-03-23"))


async def test_a_result_that_it_never_saw_is_no_ground_for_a_verdict(inquire, model):
    said = python("df.groupby('region').revenue.sum()") + "\n(The asker was shown the result.)"
    earlier = {"role": "user", "content": "North or South?"}, {"role": "assistant", "content": said}
    model.will_say(*["North has the highest revenue."] * 2)
    with pytest.raises(Problem, match="unsupported_figures"):
        await inquire("so which leads?", *earlier)


async def test_what_is_read_ahead_and_of_a_wide_file_has_no_cell(client, load):
    header = ",".join(f"measure {n}" for n in range(900))
    wide = await load("broad.csv", f"{header}\n{','.join(['731942'] * 900)}\n".encode())
    for turns in ([], [{"role": "user", "content": "measure 899?"}]):
        question = Question(turns, [wide], NOW, None)
        sent = str(Transcript(client, "", question, word).messages())
        assert "731942" not in sent and "print the" not in sent
        assert ('"measure 899" integer' in sent) == bool(turns)


async def test_the_title_of_a_table_is_a_cell(client, load, sales):
    titled = await load("stock.csv", b"Secret stock\n\nitem,units\na,1\nb,2\nc,4\n")
    assert titled.tables[0].title == "Secret stock"
    sent = str(Transcript(client, "", Question([], [titled, sales], NOW, None), word).messages())
    assert "stock.csv" in sent and "Secret" not in sent


@pytest.mark.parametrize(
    ("code", "error", "told"),
    [
        ("a\nb", "KeyError: 'Secret'\nat line 2: Secret", "KeyError at line 2: b\n"),
        ("a\nb", "Secret.KeyError\nat line 7319: b", "KeyError\n"),
        ("a\nb", "Secret: 1\nat line 1: a", "Exception at line 1: a\n"),
        ("a" + "\n" * 9000 + "b", "KeyError\nat line 7319: b", "KeyError\n"),
        ("f(" + "\n" * 9000 + ")", "KeyError\nat line 7319: b", "KeyError at line 1: f(\n"),
        ("a\n" * 9000, "KeyError\nat line 7319: a", "KeyError\n"),
        ("a\nb(", "Secret", "SyntaxError at line 2: '(' was never closed\n"),
    ],
    ids=["message", "no such line", "class", "blank", "long statement", "padded", "syntax"],
)
def test_a_forged_error_only_chooses_among_fixed_texts(code, error, told):
    sent = hidden.feedback(Retry(error, Problem("x"), "Secret", Run(code, Outcome(error=error))))
    assert f"failed:\n{told}" in sent and "Secret" not in sent and "7319" not in sent


def test_a_new_check_is_hidden_and_each_finding_has_advice():
    assert hidden.feedback(Retry("Secret", Problem("x"))) == hidden_texts("advice")["other"]
    assert hidden_texts("findings").keys() == set(get_args(FindingKind)) - ONLY_SAID


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_value_that_a_button_added_is_taken_out(language):
    with speaking(language):
        words = say("say_meant", question="total?", value="Se\ncret")
    assert as_typed(words, Conversation("key", None)) == "total?"


def test_the_mark_on_a_clean_turn_is_not_sent_once_cells_are_shown_again():
    who = {"sender": "", "day": NOW.date(), "zone": "", "question": "Hi"}
    asked = Waiting(id="", member="", turns=1, files=[], **who)
    turns = [Turn(recap=clean_recap(Answer(text="Hello.")), **who)]
    assert exchange(turns, asked, [], hides_cells=False)[1]["content"] == "Hello."
