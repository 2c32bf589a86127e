"""Whatever Teams, a client or Graph sends is read or refused, and never crashes the bot."""

import json
import random
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from types import SimpleNamespace
from urllib.parse import unquote

import pytest
from pydantic import ValidationError
from pydantic_core import from_json, to_json
from yarl import URL

from analysis.results import Problem
from bot.conversation.clock import noon, zone_name
from bot.conversation.commands import command_in, naming
from bot.teams import uploads
from bot.teams.activity import Activity
from bot.teams.client import address
from bot.teams.graph import Graph
from bot.teams.wire import valid
from cards.reply import Reply
from tests.samples import FILES
from tests.standins.teams import BOT, SITE, Chat, GroupChat, Thread
from tests.teams.mutants import EFFORT, MOMENTS, TEXTS, WORDS, mutants, nested, text

PROPERTIES = [n for n, x in vars(Activity).items() if isinstance(x, property | cached_property)]
PRESS = {"action": "ask", "question": "saved", "about": "a 1", "act": "update", "epoch": 0}
PRESS |= {"isFromLink": False, "tick:1": "true", "box:March": "April"}
RATING = {"actionValue": {"reaction": "like", "feedback": '{"feedbackText": "good"}'}}
UNSIGNED = SimpleNamespace(playground=False)


def activities(place):
    """One of each kind that the bot acts on."""
    picked = {"eventType": "teamMemberAdded", "settings": {"selectedChannel": {"id": "19:a"}}}
    kinds = [
        {"localTimezone": "Asia/Tokyo", "locale": "ja-JP"},
        {"text": None, "value": PRESS, "replyToId": "card"},
        {"text": None, "value": PRESS | {"action": "change"}, "replyToId": "card"},
        {"type": "invoke", "name": "message/submitAction", "value": RATING, "replyToId": "card"},
        {"type": "conversationUpdate", "membersAdded": [BOT]},
        {"type": "installationUpdate", "action": "remove"},
    ]
    return [
        place.compose("files") | {"channelData": place.channel_data | picked} | each
        for each in kinds
    ]


def assert_fit_for_keys_and_addresses(*ids):
    for each in ids:
        assert "\0" not in each and len(each.encode()) < 600
        assert len(URL(address("https://a", "b", each)).parts) == 3


def read(raw):
    """As the endpoint and then a turn do. False if it is refused."""
    body = json.dumps(raw)
    try:
        first = Activity.model_validate(from_json(body))
    except ValueError:
        return False
    activity = Activity.model_validate_json(body)
    found = {name: getattr(activity, name) for name in PROPERTIES}
    assert (first.key, first.words) == (found["key"], found["words"])
    message = activity.message([])
    to_json([message, activity.rating and activity.rating.comment])  # it is all whole characters
    assert 1900 < noon(message.day, message.zone).year < 2262 and len(message.sender) < 300
    ids = activity.place, activity.parent, activity.reply_to_id, activity.team, activity.team_group
    assert_fit_for_keys_and_addresses(*ids, message.conversation, message.place, message.member)
    command_in(message.text), naming(message.text), repr(activity.press)
    back = uploads.return_address(activity, Reply(question=message.text))
    arrived = Activity.model_validate_json(uploads.arrival(back, "1", "").payload)
    assert arrived.conversation == activity.conversation
    return True


def test_activities(cloud):
    originals = [*activities(Thread(cloud, UNSIGNED)), Chat(cloud, UNSIGNED).compose("", FILES)]
    outcomes = list(map(read, mutants(originals, 700)))
    assert 0.2 < sum(outcomes) / len(outcomes) < 0.8, "too few get in, or too few are wrong"


def test_presses_and_ratings(cloud):
    _, pressed, _, rated, *_ = activities(Chat(cloud, UNSIGNED))
    outcomes = [read(pressed | {"value": each}) for each in mutants([PRESS], 400)]
    outcomes += [read(rated | {"value": each}) for each in mutants([RATING], 200)]
    assert sum(outcomes) > len(outcomes) / 2


def test_every_odd_text_in_every_field_that_a_client_writes(cloud):
    said, _, _, rated, *_ = activities(Chat(cloud, UNSIGNED))
    for odd in [*TEXTS, *MOMENTS]:
        value = {"actionValue": {"reaction": "like", "feedback": odd}}
        changed = [said | {name: odd} for name in ("text", "localTimezone", "localTimestamp")]
        is_whole = odd.encode(errors="replace").decode() == odd
        assert {*map(read, [*changed, rated | {"value": value}])} == {is_whole}, odd[:40]


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Port-au-Prince", "Etc/GMT+12", "UTC"])
def test_real_zones_are_kept(zone):
    assert zone_name(zone, datetime.fromisoformat("2026-01-01T00:00+03:00")) == zone


def test_commands():
    chance = random.Random(0)
    typed = [chance.choice(WORDS) + text(chance) for _ in range(1000 * EFFORT)]
    commands = [(each, command_in(each), naming(each)) for each in typed]
    for each, command, (verb, _) in commands:
        assert verb in ("", "run", "persona")
        assert command in (None, each) or command.startswith("remember") or len(command) < 500
    assert sum(bool(command) for _, command, _ in commands) > len(typed) / 20


class Replies:
    """Stands in for the client. The post is asked for, then the folder, then the item."""

    def __init__(self, replies):
        self.replies, self.asked = replies, []

    async def call(self, method, url, resource, also=()):
        self.asked.append(url)
        return self.replies.get(["post", "folder", "item"][min(len(self.asked), 3) - 1], {})


async def test_graphs_replies(cloud):
    file = {"id": "1", "contentType": "reference", "name": "a.csv", "contentUrl": f"{SITE}/x/a.csv"}
    usual = {
        "post": {"id": "1", "from": {"user": {"id": "user-A"}}, "attachments": [file]},
        "folder": {"id": "own", "webUrl": SITE, "parentReference": {"driveId": "b!site"}},
        "item": {"size": 1, "file": {}, "@microsoft.graph.downloadUrl": f"{SITE}/a"},
    }
    deep = usual | {"item": usual["item"] | {"file": nested(600, lambda x: {"a": x})}}
    places = [kind(cloud, UNSIGNED).compose("") for kind in (Thread, GroupChat)]
    places[0]["channelData"]["team"]["aadGroupId"] = "group"
    halved = file | {"contentUrl": f"{SITE}/\ud800"}
    halved, found = usual | {"post": usual["post"] | {"attachments": [halved]}}, 0
    for number, replies in enumerate([deep, halved, *mutants([usual], 800)]):
        activity, client = Activity.model_validate(places[number % 2]), Replies(replies)
        graph = Graph(client, "https://graph")
        with suppress(Problem):
            (post,) = await graph.posts(activity, with_root=True)
            for each in post.files:
                await graph.item(activity, post, each)
                found += 1
        for url in client.asked:
            assert not {".", ".."} & set(unquote(url.replace("%2F", "_")).split("/")), url
            assert "%00" not in url
    assert found > 100


def test_an_error_does_not_quote_the_activity(cloud):
    with pytest.raises(ValidationError) as refusal:
        Activity.model_validate(Chat(cloud, UNSIGNED).compose("") | {"id": "canary\0"})
    assert "canary" not in str(refusal.value)


def test_signed_mutants_through_the_endpoint(chat, thread, bot, cloud):
    originals = [*activities(chat), chat.compose("files", FILES), activities(thread)[0]]
    statuses, logged, places = set(), len(bot.log), {}
    cloud.fail("completions", 400)
    cloud.fail("graph.*/messages/", 403)  # of a post that it has not got: a 404 is waited out
    cloud.fail("v3/teams", 403)
    cloud.fail("sharepoint", 404)
    for number, mutant in enumerate(mutants(originals, 40, spared=["serviceUrl"])):
        if any(mutant.get("id") == each["id"] for each in originals):
            mutant["id"] = f"{number}"  # or it would be taken for a resend
        place = activity.place if (activity := valid(Activity, mutant)) else ""
        if set(place) & set("{}"):  # the stand-in's router takes no braces
            continue
        signed = {"Authorization": cloud.identity.sign(chat.service_url)}
        statuses.add(status := bot.post(data=json.dumps(mutant), headers=signed).status_code)
        if place and status == 200:
            places[place] = True
    for chat.id in places:  # turns run in order
        chat.ask("help")
    assert {200, 400} <= statuses <= {200, 400, 401, 403, 413}
    assert "Traceback" not in bot.log[logged:]
