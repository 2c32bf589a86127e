"""A token goes to the service that it was issued for, and nowhere else."""

import jwt
import pytest

from tests.samples import FILES, SALES, TOTAL
from tests.standins.model import API_KEY
from tests.standins.teams import ONEDRIVE, GroupChat

CONNECTOR = ("smba.trafficmanager.net", "https://api.botframework.com")
GRAPH = ("graph.microsoft.com", "https://graph.microsoft.com")
DOWNLOAD = "_layouts/15/download.aspx"


def sent(cloud):
    """Each host that saw a token, with whom that token is for."""

    def audience(token):
        is_key = token == API_KEY
        return "model" if is_key else jwt.decode(token, options={"verify_signature": False})["aud"]

    calls = [call for call in cloud.calls if call.token]
    return {(call.line.split()[1].partition("/")[0], audience(call.token[7:])) for call in calls}


def attach(chat, address):
    activity = chat.compose("", FILES)
    activity["attachments"][0]["content"]["downloadUrl"] = address
    chat.send(activity)
    return chat.reply_to(activity).text


def test_each_service_sees_its_own_token_alone(thread, chat, cloud, bot, model):
    model.will_say(TOTAL)
    thread.ask("total?", FILES), GroupChat(cloud, bot).ask("", FILES)
    chat.ask("", FILES, signed=False)
    assert sent(cloud) == {
        CONNECTOR,
        GRAPH,
        ("tenant-my.sharepoint.com", "https://tenant-my.sharepoint.com"),
        (cloud.url.removeprefix("http://"), "model"),
    }


@pytest.mark.parametrize(
    "where", ["POST smba", "v3/teams", "/messages/", "filesFolder", "/drives/"]
)
def test_the_connector_and_graph_cannot_redirect(thread, cloud, where):
    cloud.fail(where, 307, times=1, Location="https://elsewhere.example/")
    thread.ask("", FILES)
    assert cloud.faults[0].times == 0 and not cloud.called("elsewhere")


def test_the_models_key_does_not_follow_a_redirect(chat, cloud):
    other_name = cloud.url.replace("127.0.0.1", "localhost")
    cloud.fail("completions", 307, Location=f"{other_name}/moved")
    chat.ask("hi")
    assert cloud.called("completions") and not any(call.token for call in cloud.called("moved"))


@pytest.mark.parametrize(
    "site",
    ["https://other-my.sharepoint.com/personal/a", "https://tenant-my.sharepoint.com/sites/a"],
)
def test_a_redirect_out_of_onedrive_or_to_another_loses_the_token(chat, cloud, site):
    cloud.fail("member_a", 302, Location=f"{site}/{DOWNLOAD}")
    cloud.fail(DOWNLOAD, 401)
    chat.ask("", FILES, signed=False)
    assert [bool(call.token) for call in cloud.called(DOWNLOAD)] == [True, False]


@pytest.mark.parametrize("way_out", ["..", "%2e%2e", "%252e%252e", "..%5C..", "..%20"])
def test_a_path_that_may_leave_onedrive_gets_no_token(chat, cloud, way_out):
    cloud.fail("sharepoint", 401)
    attach(chat, f"{ONEDRIVE}/{way_out}/{way_out}/sites/a/{DOWNLOAD}")
    assert [call.token for call in cloud.called("sharepoint")] == [None]


@pytest.mark.parametrize(
    "origin",
    [
        "https://tenant-my.sharepoint.com.elsewhere.example",
        "https://tenant-my.sharepoint.com@elsewhere.example",
        "https://elsewhere.example#-my.sharepoint.com",
        "https://graph.microsoft.com x-my.sharepoint.com",
        "https://:secret@tenant-my.sharepoint.com",
        "https://tenant-my.sharepoint.com:8443",
        "http://tenant-my.sharepoint.com",
    ],
)
def test_no_token_is_fetched_for_a_host_that_only_looks_like_sharepoint(chat, cloud, origin):
    assert "somewhere else" in attach(chat, f"{origin}/personal/a/{DOWNLOAD}")
    assert not cloud.called("sharepoint|elsewhere") and "sharepoint" not in str(
        cloud.identity.issued
    )


def test_an_address_from_graph_gets_no_token(thread, cloud):
    cloud.fail(DOWNLOAD, 401)
    unsigned = {"@microsoft.graph.downloadUrl": f"{ONEDRIVE}/{DOWNLOAD}"}
    thread.ask("", links={"a.csv": thread.upload("a.csv", SALES, **unsigned)})
    assert [call.token for call in cloud.called(DOWNLOAD)] == [None]
