"""A file that could not be read is not forgotten by the next answer."""

import uuid

from bot.conversation import unread
from bot.conversation.message import Attachment
from bot.storage.conversation import Conversation
from tests.samples import FILES, SALES, TOTAL

OLDER = "I could not read the newer sales.csv, so I am still using the older one."


def answer(place, model):
    model.will_say(TOTAL)
    return place.ask("total?").text


def test_answers_and_the_model_are_warned_until_the_file_is_attached_again(chat, model):
    chat.ask("", FILES)
    chat.ask("", {"sales.csv": b""})
    assert OLDER in answer(chat, model) and OLDER in chat.ask("files").text
    chat.ask("", {"other.csv": SALES})
    assert OLDER in answer(chat, model)
    assert 'could not be read: ["sales.csv"]' in model.requests[1][0]["content"]

    chat.ask("", {"sales.csv": SALES + b"\n"})
    assert "could not read" not in answer(chat, model)
    assert "could not be read" not in str(model.requests[2])


def test_another_format_or_a_reset_ends_the_warning(chat, model):
    chat.ask("", FILES)
    chat.ask("", {"April.pdf": b"%PDF-1.7\n\xe2\x00", "may.csv": b"1\n" * (1 << 20)})
    assert "could not read April.pdf, may.csv, so" in answer(chat, model)
    chat.ask("", {"april.csv": SALES})
    assert "could not read may.csv, so" in answer(chat, model)
    chat.ask("reset")
    assert "could not read" not in answer(chat, model)


def test_a_file_that_came_with_the_reset_is_still_missed(chat, model):
    chat.ask("", FILES)
    chat.ask("reset", {"sales.csv": b""})
    assert OLDER in answer(chat, model)


def test_a_file_that_an_earlier_message_brought_is_not_missed(tmp_path):
    conversation = Conversation("one", tmp_path, seen={"first post"})
    sent = [
        Attachment(ref=ref, name=f"{ref}.csv", content=tmp_path) for ref in ("first post", "new")
    ]
    unread.missed(sent, conversation)
    assert unread.names(conversation) == ["new.csv"]


def test_trying_again_too_late_leaves_the_doubt(thread, model, cloud):
    thread.ask("", FILES)
    cloud.fail("graph.*/messages/", 400, times=1)
    failed = thread.ask("", {"sales.csv": b"revenue\n1\n"})
    thread.click(failed, failed.buttons["Try again"] | {"about": "a message long gone"})
    assert "If it had a file" in answer(thread, model)


def test_a_proposal_and_a_saved_analysis_warn_too(chat, model):
    chat.ask("", FILES)
    answer(chat, model)
    chat.ask("save monthly")
    chat.ask("", {"sales.csv": b""})
    assert OLDER in chat.ask("run monthly").text
    chat.ask("approve on")
    assert OLDER in answer(chat, model)


def test_a_picture_beside_a_table_is_no_loss(chat, model):
    chat.ask("", FILES | {"scan.pdf": b"%PDF-1.7\n\xe2\x00"})
    assert "scan.pdf" not in answer(chat, model)


def test_a_message_that_could_not_be_looked_into_is_mentioned_once(thread, model, cloud):
    thread.ask("", FILES)
    cloud.fail("graph.*/messages/", 400, times=1)
    thread.ask("", {"sales.csv": b"revenue\n1\n"})
    assert "If it had a file, I have not read it" in answer(thread, model)
    assert "If it had a file" not in answer(thread, model)

    cloud.fail("graph.*/messages/", 400, times=1)
    model.will_say(TOTAL)
    assert "If it had a file" not in thread.press(thread.ask("total?"), "Try again").text


def test_forget_deletes_the_name(chat, bot):
    name = f"canary-{uuid.uuid4().hex}"
    chat.ask("", {f"{name}.csv": b""})
    chat.ask("forget")
    assert name.encode() not in bot.stored()
