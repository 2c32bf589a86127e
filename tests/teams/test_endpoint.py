"""Who gets in, and what is dropped."""

import time
import uuid

import pytest

from tests.samples import BY_REGION, FILES
from tests.standins.identity import new_key
from tests.standins.program import Bot
from tests.standins.teams import Chat, Thread


def assert_ignored(thread):
    """Turns run in order, so anything queued earlier would be answered before this."""
    thread.ask("help")
    assert len(thread.posts()) == 1


def test_health(bot):
    assert [bot.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]


def test_bad_tokens_get_401(thread, bot, cloud):
    sign, url = cloud.identity.sign, thread.service_url
    forged = cloud.identity.keys[0][0], new_key()[1]
    activity = thread.compose("help")
    for header in [
        None,
        "Bearer nonsense",
        "Basic abc",
        sign(url, exp=time.time() - 3600),
        sign(url, aud="another-bot"),
        sign(url, iss="https://elsewhere.example"),
        sign("https://elsewhere.example/"),
        sign(url, key=forged),
    ]:
        assert bot.post(json=activity, headers={"Authorization": header}).status_code == 401, header
    assert_ignored(thread)


@pytest.mark.parametrize(
    "change",
    [
        {"channelData": {"tenant": {"id": "another-tenant"}}},
        {"channelData": {}, "conversation": {"id": "a:1"}},
        {"channelId": "webchat"},
        {"serviceUrl": "http://smba.trafficmanager.net/emea/"},
    ],
)
def test_other_tenants_channels_and_plain_http_get_403(chat, change):
    assert chat.send(chat.compose("help") | change).status_code == 403
    assert_ignored(chat)


def test_what_is_no_activity_gets_400(chat, bot):
    for body in (b"", b"[]", b"{", b"\xff"):
        assert bot.post(data=body).status_code == 400
    assert chat.send(chat.compose("help") | {"from": 7}).status_code == 400


def test_signing_keys_that_are_down_give_503_and_rotated_ones_are_found(cloud, tmp_path):
    with Bot(cloud, tmp_path) as bot:
        chat = Chat(cloud, bot)
        cloud.fail("login.botframework.com", 500, times=1)
        assert chat.send(chat.compose("help")).status_code == 503
        chat.ask("help")

        activity, rotated = chat.compose("help"), new_key()
        cloud.identity.keys.append(rotated)
        for key, status in [(rotated, 200), (new_key(), 401), (new_key(), 401)]:
            header = cloud.identity.sign(chat.service_url, key=key)
            assert bot.post(json=activity, headers={"Authorization": header}).status_code == status
        assert len(cloud.called("well-known/keys")) == 2, "unknown keys must not each cost a fetch"


def test_unmentioned_messages_are_dropped_unrecorded(thread, bot):
    private = f"canary-{uuid.uuid4().hex}"
    thread.say(private, mention=False)
    someone_else = thread.compose(private)
    someone_else["entities"][-1]["mentioned"] = {"id": "29:someone", "name": "Sheetmate"}
    assert thread.send(someone_else).status_code == 200
    assert private.encode() not in bot.stored()
    assert_ignored(thread)


@pytest.mark.parametrize(
    "change",
    [
        {"type": "conversationUpdate"},
        {"type": "invoke", "name": "unknown/invoke"},
        {"type": "messageUpdate"},
        {"text": None, "value": {"action": "not ours"}},
    ],
)
def test_other_events_get_200_and_no_reply(chat, change):
    assert chat.send(chat.compose("help") | change).status_code == 200
    assert_ignored(chat)


@pytest.fixture(scope="module")
def playground(running_cloud, tmp_path_factory):
    graph = {"SHEETMATE_GRAPH_URL": f"{running_cloud.url}/v1.0"}
    with Bot(running_cloud, tmp_path_factory.mktemp("play"), playground=True, **graph) as bot:
        yield bot


@pytest.mark.parametrize("kind", [Thread, Chat])
def test_the_playground_does_the_main_job_with_no_tenant(playground, cloud, model, kind):
    model.will_say(BY_REGION)
    assert "West sold most" in kind(cloud, playground).ask("which region?", FILES).text
    assert playground.host == "127.0.0.1" and not cloud.called("login")


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "elsewhere.example"},
        {"Host": "localhost.elsewhere.example:3978"},
        {"Origin": "http://localhost:8000"},
        {"X-Forwarded-For": "127.0.0.1"},
        {"Forwarded": "for=127.0.0.1"},
    ],
)
def test_the_playground_refuses_web_pages_and_tunnels(playground, cloud, header):
    activity = Chat(cloud, playground).compose("help")
    assert playground.post(json=activity, headers=header).status_code == 403


def test_the_playground_calls_nothing_beyond_loopback(cloud, tmp_path):
    with Bot(cloud, tmp_path, playground=True) as bot:
        chat = Chat(cloud, bot)
        remote = chat.compose("help") | {"serviceUrl": "https://elsewhere.example/"}
        assert chat.send(remote).status_code == 403

        activity = chat.compose("", FILES)
        activity["attachments"][0]["content"]["downloadUrl"] = "https://elsewhere.example/a.csv"
        chat.send(activity)
        assert "somewhere else" in chat.reply_to(activity).text
        assert "no file in this conversation" in Thread(cloud, bot).ask("files").text
