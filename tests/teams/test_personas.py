import pytest

from tests.samples import FILES
from tests.standins.program import Bot
from tests.standins.teams import Chat


def test_a_conversation_chooses_its_own_and_keeps_it_and_its_count(chat, model, cloud, bot):
    model.will_say("Hello.", "Kneel.", "Hello.")
    chat.ask("hi", FILES)
    listed = chat.ask("persona")
    assert list(listed.buttons) == ["analyst", "gilgamesh"] and "King of Uruk" in listed.text
    chat.press(listed, "gilgamesh")
    answer = chat.ask("hi")
    assert "tablets…" in str(answer.post.cards[0]) and "2 of 3" in chat.ask("help").text
    Chat(cloud, bot).ask("hi")
    assert ["Gilgamesh" in each[0]["content"] for each in model.requests] == [False, True, False]
    chat.ask("forget")
    assert "no persona called “nobody”" in (unknown := chat.ask("persona nobody")).text
    assert "speaking as gilgamesh" in unknown.text


def test_a_file_dropped_into_the_folder_needs_no_restart(chat, model, bot):
    (folder := bot.folder / "personas").mkdir()
    try:
        (folder / "Pirate.toml").write_text('voice = "You are a pirate."')
        (folder / "broken.toml").write_text("voice = ")
        assert list(chat.ask("persona").buttons) == ["analyst", "gilgamesh", "pirate"]
        chat.ask("persona pirate")
        model.will_say("Arr.")
        assert "Arr." in chat.ask("hi").text and "a pirate" in model.requests[0][0]["content"]
    finally:
        for file in folder.iterdir():
            file.unlink()
    assert "speaking as analyst" in chat.ask("persona").text


def test_a_lock_overrides_what_was_chosen(cloud, model, tmp_path):
    with Bot(cloud, tmp_path) as bot:
        (chat := Chat(cloud, bot)).ask("persona gilgamesh")
        bot.stop()
    with Bot(cloud, tmp_path, SHEETMATE_LOCK_PERSONA="true") as chat.bot:
        assert "admin has set the persona to analyst" in chat.ask("persona gilgamesh").text
        model.will_say("Hello.")
        chat.ask("hi")
        assert "Gilgamesh" not in model.requests[0][0]["content"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("a", 'voice = "x"\nclosng = "y"', "closng: Extra"), ("a b", 'voice = "x"', "one word")],
)
def test_a_bad_file_stops_start_up_with_its_cause(sheetmate, tmp_path, name, text, cause):
    (tmp_path / "personas").mkdir()
    (tmp_path / f"personas/{name}.toml").write_text(text)
    done = sheetmate("ask", "-q", "help")
    assert done.returncode == 2 and f"{name}.toml" in done.stderr and cause in done.stderr
