"""Which files the bot fetches, and which it must not."""

import uuid
from urllib.parse import quote

import pytest

from tests.samples import FILES, SALES, TOTAL
from tests.standins.model import python
from tests.standins.teams import SITE, GroupChat, Thread

DOWNLOAD = "download.aspx"


def test_a_file_in_an_unmentioned_first_post_counts_and_is_fetched_once(thread, model, cloud):
    thread.say("here is the export", FILES, mention=False)
    model.will_say(TOTAL, TOTAL)
    assert "7,151.00" in thread.ask("total?", sender="Member B").text
    assert "7,151.00" in thread.ask("again?").text
    assert len(cloud.called(DOWNLOAD)) == 1
    assert len(thread.posts()) == 2


def test_files_of_other_replies_and_links_in_text_are_not_fetched(thread, model, cloud):
    thread.say("a thread", mention=False)
    thread.say("not for the bot", FILES, mention=False)
    model.will_say(python("df"))
    assert "I need a file" in thread.ask(f"total of {thread.folder_url}/sales.csv").text
    assert not cloud.called(f"{DOWNLOAD}|/drives/")


def test_a_reply_with_its_own_file_has_both_and_its_own_is_df(thread, model):
    thread.say("the export", FILES, mention=False)
    model.will_say(python("answer(f'{list(tables)} {list(df)}')"))
    card = thread.ask("compare", {"goals.csv": b"region,goal\nWest,5\n"})
    assert "['sales.csv', 'goals.csv'] ['region', 'goal']" in card.text


def test_a_first_post_that_is_gone_does_not_block_its_thread(thread, cloud):
    root = thread.say("deleted since", mention=False)
    cloud.fail(f"messages/{root['id']}$", 404)
    assert "6 rows" in thread.ask("", FILES).text


def test_a_pdf_beside_the_table_is_noted_and_holds_nothing_back(thread, model):
    model.will_say(TOTAL)
    card = thread.ask("total?", {"deck.pdf": b"%PDF-1.7"} | FILES)
    assert "7,151.00" in card.text and "deck.pdf: This is a PDF" in card.text


def test_a_new_file_of_the_same_name_replaces_the_old(thread, model):
    thread.ask("", FILES)
    model.will_say(TOTAL)
    card = thread.ask("total?", {"sales.csv": b"region,revenue\nWest,5.5\n"})
    assert "The total is 5.50." in card.text and "replaces the earlier file" in card.text


@pytest.mark.parametrize("encoded", [False, True])
@pytest.mark.parametrize(
    "name", ["Q3 sales #2 (50% off).csv", "売上.csv", "50%25.csv", "old/a+b.csv"]
)
def test_addresses_come_raw_or_percent_encoded(thread, name, encoded):
    url = thread.upload(name, SALES)
    card = thread.ask("", links={name.split("/")[-1]: quote(url, safe=":/") if encoded else url})
    assert "6 rows, 4 columns" in card.text


@pytest.mark.parametrize(
    "url",
    [
        f"{SITE}/Shared Documents/Payroll/sales.csv",
        f"{SITE}/Shared Documents/Forecasts private/sales.csv",
        f"{SITE}/Shared Documents/Forecasts/../Payroll/sales.csv",
        f"{SITE}/Shared Documents/Forecasts/%2e%2e/Payroll/sales.csv",
        f"{SITE}/Shared Documents/Forecasts/%252e%252e/Payroll/sales.csv",
        f"{SITE}/Shared Documents/Forecasts/..%2FPayroll%2Fsales.csv",
        f"{SITE}/Shared Documents/Forecasts/..\\Payroll\\sales.csv",
        f"{SITE}/Shared Documents/Forecasts/sales.csv:/permissions",
        f"{SITE}/Shared Documents/Forecasts",
        "https://other.sharepoint.com/sites/Sales/Shared Documents/Forecasts/sales.csv",
        "",
    ],
)
def test_a_file_outside_the_channels_folder_is_never_asked_for(thread, cloud, url):
    thread.upload("sales.csv", SALES)
    assert "kept somewhere else" in thread.ask("total?", links={"sales.csv": url}).text
    assert not cloud.called(f"{DOWNLOAD}|/drives/")


def test_a_group_chat_refuses_another_persons_file(cloud, bot):
    theirs = "https://tenant-my.sharepoint.com/personal/member_b/Documents/pay.csv"
    assert "kept somewhere else" in GroupChat(cloud, bot).ask("", links={"pay.csv": theirs}).text
    assert not cloud.called("/drives/")


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ({"file": None, "folder": {}}, "folder or a shortcut"),
        ({"remoteItem": {"id": "x"}}, "folder or a shortcut"),
        ({"size": 2 << 20}, "larger than the limit of 1 MB"),
        ({"@microsoft.graph.downloadUrl": "https://elsewhere.example/a"}, "somewhere else"),
        ({"@microsoft.graph.downloadUrl": "http://tenant.sharepoint.com/a"}, "somewhere else"),
    ],
)
def test_some_items_are_refused_before_any_download(thread, cloud, item, cause):
    url = thread.upload("sales.csv", SALES, **item)
    assert cause in thread.ask("", links={"sales.csv": url}).text
    assert not cloud.called(f"{DOWNLOAD}|elsewhere")


def test_bytes_are_counted_whatever_size_was_claimed(chat):
    assert "larger than the limit" in chat.ask("", {"big.csv": b"a\n" + b"1\n" * (1 << 20)}).text


def test_redirects_are_followed_on_sharepoint_only_and_lose_the_token(chat, cloud):
    cloud.fail("-my.sharepoint", 302, times=1, Location=cloud.graph.download_url(SITE, SALES))
    assert "6 rows" in chat.ask("", FILES, signed=False).text
    assert [bool(call.token) for call in cloud.called(DOWNLOAD)] == [True, False]

    cloud.fail(DOWNLOAD, 302, Location="https://elsewhere.example/sales.csv")
    assert "somewhere else" in chat.ask("", FILES).text
    assert not cloud.called("elsewhere")


def test_an_unsigned_address_outside_onedrive_gets_no_token(chat, cloud):
    cloud.fail(DOWNLOAD, 401)
    activity = chat.compose("", FILES)
    activity["attachments"][0]["content"]["downloadUrl"] = f"{SITE}/_layouts/15/{DOWNLOAD}"
    chat.send(activity)
    assert "refused the download" in chat.reply_to(activity).text
    assert [call.token for call in cloud.called(DOWNLOAD)] == [None]


def test_graph_is_waited_for_when_it_throttles_or_lags(thread, cloud):
    cloud.fail("graph.*/messages/", 429, times=1, Retry_After="1")
    cloud.fail("graph.*/messages/", 404, times=1)
    cloud.fail(DOWNLOAD, 503, times=1)
    assert "6 rows" in thread.ask("", FILES).text
    throttled, second, _ = cloud.called("graph.*/messages/")
    assert second.at - throttled.at >= 1


def test_files_come_at_graphs_own_rate_and_their_folder_is_asked_for_once(thread, cloud):
    cloud.graph.between_reads = 1
    card = thread.ask("", dict.fromkeys(["a.csv", "b.csv", "c.csv"], SALES))
    assert card.text.count("6 rows") == 3
    assert len(cloud.called("filesFolder")) <= 2  # the first may come too soon after the post


def test_a_renamed_channels_files_are_read_at_once(thread):
    thread.ask("", FILES)
    thread.rename("Plans")
    assert "6 rows" in thread.ask("", {"more.csv": SALES}).text


def test_a_download_that_is_cut_off_is_not_taken_for_the_file(chat, cloud):
    cloud.fail(DOWNLOAD, 0, times=1, applied=True)
    assert "6 rows" in chat.ask("", FILES).text and len(cloud.called(DOWNLOAD)) == 2


def test_the_team_its_folder_and_tokens_are_looked_up_once(thread, cloud):
    thread.ask("", FILES)
    cloud.calls.clear()
    assert "more.csv" in thread.ask("", {"more.csv": SALES}).text
    assert not cloud.called("v3/teams|filesFolder|login")


def test_conversations_share_nothing(thread, cloud, bot, model):
    secret = uuid.uuid4().hex
    model.will_say("Noted.", python("list(tables)"))
    thread.ask(f"remark {secret}", {"pay.csv": f"name,pay\n{secret},1\n".encode()})
    card = Thread(cloud, bot).ask("what do you have?", FILES)
    assert card.rows == [["value"], ["sales.csv"]]
    assert secret not in str(model.requests[1])
