"""Who gets in, and what is dropped."""

import hmac
import json
import time
import uuid
from functools import partial

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from jwt.algorithms import RSAAlgorithm
from jwt.utils import base64url_encode

from tests.samples import BY_REGION, FILES
from tests.standins.identity import APP_ID, TENANT, new_key
from tests.standins.program import Bot
from tests.standins.teams import Chat, Thread


def assert_ignored(thread):
    """Turns run in order, so anything queued earlier would be answered before this."""
    thread.ask("help")
    assert len(thread.posts()) == 1


def test_health(bot):
    assert [bot.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]


def by_hand(header, claims, sign):
    """PyJWT would refuse to write these."""
    signed = b".".join(base64url_encode(json.dumps(part).encode()) for part in (header, claims))
    return f"Bearer {signed.decode()}.{base64url_encode(sign(signed)).decode()}"


def bad_tokens(identity, url):
    sign, claims, (kid, private) = identity.sign, identity.claims(url), identity.keys[0]
    public = private.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    rs256, usual = partial(RSAAlgorithm(RSAAlgorithm.SHA256).sign, key=private), {"alg": "RS256"}
    good, odd = by_hand(usual | {"kid": kid}, claims, rs256), [None, 7, [kid], {"a": 1}, "", "\0"]
    emulator = "https://sts.windows.net/d6d49420-f39b-4df7-a1dc-d59a935871db/"
    hs256 = partial(hmac.digest, public, digest="sha256")
    return good, [
        *[None, "", "Bearer", "Bearer nonsense", "Bearer a.b.c", "Basic abc", b"Bearer \xff.\xfe."],
        *[good[7:], good[:-9], f"{good} more", good.rpartition(".")[0] + "."],
        *(sign(url, exp=each) for each in [time.time() - 400, None, "soon", [], float("inf")]),
        sign(url, nbf=time.time() + 400),
        *(sign(url, aud=each) for each in ["another-bot", None, "", ["another-bot"]]),
        *(sign(url, iss=each) for each in ["https://elsewhere.example", "https://api", None]),
        sign(url, iss=emulator, ver="1.0", appid=APP_ID),
        *(sign(each) for each in ["https://elsewhere.example/", f"{url}x", None, [url]]),
        sign(url, key=(kid, new_key()[1])),
        *(sign(url, key=(name, private)) for name in ["unknown", *identity.endorsements]),
        by_hand({"alg": "none", "kid": kid}, claims, lambda _: b""),
        by_hand({"alg": "HS256", "kid": kid}, claims, hs256),
        by_hand(usual, claims, rs256),
        *(by_hand(usual | {"kid": each}, claims, rs256) for each in odd),
        *(by_hand({"alg": each, "kid": kid}, claims, rs256) for each in odd),
        *(by_hand(each, claims, rs256) for each in odd),
        *(by_hand(usual | {"kid": kid}, each, rs256) for each in odd),
    ]


def test_bad_tokens_get_401(chat, bot, cloud):
    good, bad = bad_tokens(cloud.identity, chat.service_url)
    for header in bad:
        got = bot.post(json=chat.compose("help"), headers={"Authorization": header})
        assert got.status_code == 401, header
    assert not cloud.called("microsoftonline"), "a stranger's token caused a fetch"
    assert bot.post(json=(own := chat.compose("help")), headers={"Authorization": good}).ok
    assert [chat.reply_to(own).post] == chat.posts()


def test_other_tenants_channels_and_odd_addresses_get_403(chat):
    for change in [
        {"channelData": {"tenant": {"id": "another-tenant"}}},
        {"channelData": {}, "conversation": {"id": "a:1"}},
        {"conversation": {"id": "a:1", "tenantId": "another-tenant"}},
        {"channelData": {"tenant": {"id": [TENANT]}}, "conversation": {"id": "a:1"}},
        {"channelId": "webchat"},
        {"channelId": None},
        {"serviceUrl": "https://user@smba.trafficmanager.net/emea/"},
        {"serviceUrl": "https://smba.trafficmanager.net/emea/?a="},
        {"serviceUrl": "http://smba.trafficmanager.net/emea/"},
    ]:
        assert chat.send(chat.compose("help") | change).status_code == 403, change
    assert_ignored(chat)


def test_what_is_no_activity_gets_400(chat, bot):
    for body in (b"", b"[]", b"{", b"\xff"):
        assert bot.post(data=body).status_code == 400
    assert chat.send(chat.compose("help") | {"from": 7}).status_code == 400


@pytest.mark.parametrize(
    "id", ["a\0b", "a\r\nb", "..", "語" * 171], ids=["nul", "lines", "up", "long"]
)
def test_an_id_that_no_database_or_address_could_hold_gets_400(thread, id):
    activity = thread.compose("help")
    for change in [
        {"id": id},
        {"replyToId": id},
        {"from": {"id": id}},
        {"from": {"id": "29:a", "aadObjectId": id}},
        {"conversation": activity["conversation"] | {"id": id}},
        {"conversation": activity["conversation"] | {"id": f"19:a;messageid={id}"}},
        {"channelData": {"team": {"id": id}}},
        {"channelData": {"team": {"aadGroupId": id}}},
        {"channelData": {"settings": {"selectedChannel": {"id": id}}}},
    ]:
        assert thread.send(activity | change).status_code == 400, change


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
