"""Each failure names its cause and the next step, costs no turn, and stays out of the history."""

import pytest

from tests.samples import FILES, TOTAL
from tests.standins.model import completion, error, python


def assert_unharmed(thread, model):
    model.will_say(TOTAL)
    assert "7,151.00" in thread.ask("total?", FILES).text
    assert len(model.requests[-1]) == 2
    assert "1 of 3" in thread.ask("help").text


def test_no_file_yet(thread, model):
    model.will_say(python("df"))
    assert "I need a file to answer that" in thread.ask("which region sold most?").text
    assert_unharmed(thread, model)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7\n\xe2\xe3\x00stream", "PDF"),
        (b"1\n" * (1 << 20), "limit of 1 MB"),
    ],
    ids=["empty", "pdf", "oversized"],
)
def test_a_file_that_cannot_be_read(thread, model, content, cause):
    card = thread.ask("total?", {"report.csv": content})
    assert "report.csv: " in card.text and cause in card.text
    assert_unharmed(thread, model)


def test_an_older_file_does_not_stand_in_for_an_unreadable_one_unless_asked(thread, model):
    thread.ask("", FILES)
    card = thread.ask("total?", {"april.csv": b""})
    assert not model.requests
    model.will_say(TOTAL)
    assert "From sales.csv" in thread.press(card, "Answer from the files already here").text


@pytest.mark.parametrize(
    ("where", "status", "cause"),
    [
        ("/messages/", 403, "ChannelMessage.Read.Group"),
        ("filesFolder", 403, "Files.Read.All"),
        ("/drives/", 403, "Files.Read.All"),
        ("/drives/", 404, "moved, renamed or deleted"),
        ("/messages/", 503, "Microsoft Graph did not tell me"),
    ],
)
def test_graph_refusing(thread, model, cloud, where, status, cause):
    cloud.fail(f"graph.microsoft.com.*{where}", status)
    assert cause in thread.ask("total?", FILES).text
    cloud.faults.clear()
    assert_unharmed(thread, model)


def test_a_first_post_is_read_once_the_permission_is_granted(thread, model, cloud):
    cloud.fail("filesFolder", 403, times=1)
    assert "Files.Read.All" in thread.ask("total?", FILES).text
    model.will_say(TOTAL)
    assert "7,151.00" in thread.ask("try now").text


def test_the_model_being_down_offers_another_try(thread, model):
    model.will_say(error(503), error(503), error(503), TOTAL)
    card = thread.ask("total?", FILES)
    assert "could not reach the language model" in card.text
    assert "7,151.00" in thread.press(card, "Try again").text
    assert len(model.requests[-1]) == 2


def test_the_model_refusing(thread, model):
    model.will_say(completion(None, refusal="I cannot help with that."))
    assert "refused this request" in thread.ask("total?", FILES).text
    assert_unharmed(thread, model)


def test_code_that_never_ends(thread, model):
    model.will_say(*[python("while True: pass")] * 2)
    assert "time limit of 4 seconds" in thread.ask("total?", FILES).text
    assert_unharmed(thread, model)


def test_code_that_cannot_be_repaired(thread, model):
    model.will_say(*[python("df.canary")] * 3)
    assert "could not get my calculation to run" in thread.ask("total?", FILES).text
    assert_unharmed(thread, model)


def test_a_question_that_is_too_long(thread, model):
    assert "longer than 4,000 characters" in thread.ask("why " * 2000, FILES).text
    assert_unharmed(thread, model)
