"""The fault run: its judge, the stand-ins' faults, and a short run on two replicas."""

import pytest
import requests

from bench.faults.judge import ALLOWED, FORBIDDEN, Question, judge, passes
from bench.faults.plan import Plan
from bench.faults.run import run
from tests.standins import connector
from tests.standins.connector import Posted
from tests.standins.model import API_KEY

QUESTIONS = [
    Question("here", "1", "c0q0", "1000.11"),
    Question("here", "2", "c0q1", "1001.13"),
    Question("there", "3", "c1q0", "2000.15"),
]


def card(text, *more, **style):
    return {"version": "1.5", "body": [{"type": "TextRun", "text": text, **style}, *more]}


WORKING = card("Working on it…")
FIRST, SECOND, THIRD = (card(f"The amount is {x}.") for x in ("1,000.11", "1,001.13", "2,000.15"))
DEAD_END = card("It crashed.", color="Attention")
RETRY = card(
    "It crashed.", {"type": "Action.Submit", "title": "Try again", "data": {}}, color="Attention"
)


def post(*cards, at=2, parent="2", conversation="here"):
    return Posted(f"{parent} at {at}", conversation, parent, cards, {}, [at] * len(cards))


def request(*texts):
    return [{"role": "user", "content": text} for text in texts]


def verdict(second=None, history=("c0q0", "c0q1"), first=FIRST, throttled=0):
    """Of a faultless run, but for what is given."""
    posts = [post(WORKING, first, at=1, parent="1"), post(THIRD, parent="3", conversation="there")]
    posts += [post(WORKING, SECOND)] if second is None else second
    return judge(QUESTIONS, posts, [request("c0q0"), request(*history)], throttled)


CASES = [
    ({}, []),
    ({"second": [post(WORKING, SECOND, SECOND)]}, []),
    ({"second": []}, ["lost"]),
    ({"second": [post(WORKING)]}, ["lost"]),
    ({"second": [post(SECOND, WORKING)]}, ["lost"]),
    ({"second": [post(SECOND), post(SECOND, at=3)]}, ["answered twice"]),
    ({"history": ["c0q0", "c0q0", "c0q1"]}, ["answered twice"]),
    ({"history": ["c0q0", "c0q1", "c0q1"]}, ["answered twice"]),
    ({"second": [post(SECOND, at=0)]}, ["out of order"]),
    ({"history": ["c0q1"]}, ["out of order"]),
    ({"history": ["c0q1", "c0q0"]}, ["out of order"]),
    ({"first": RETRY}, ["out of order", "error cards with Try again"]),
    ({"second": [post(THIRD)]}, ["crossed", "wrong figures"]),
    ({"second": [post(card("c1q0 Working on it…"), SECOND)]}, ["crossed"]),
    ({"history": ["c0q0 2000.15", "c0q1"]}, ["crossed"]),
    ({"second": [post(FIRST)]}, ["wrong figures"]),
    ({"second": [post(card("Hello."))]}, ["wrong figures"]),
    ({"second": [post(DEAD_END)]}, ["error cards without Try again"]),
    ({"second": [post(SECOND, parent="3")]}, ["lost", "cards that reply to no question"]),
    ({"throttled": 1}, ["sends over the rate limits"]),
    ({"first": RETRY, "history": ["c0q1"]}, ["error cards with Try again"]),
    ({"second": [post(WORKING, at=0), post(SECOND)]}, ["spare working cards"]),
]


def test_the_judge_finds_each_fault_and_no_other():
    for change, kinds in CASES:
        found = verdict(**change)
        assert {k: len(x) for k, x in found.items() if x} == dict.fromkeys(kinds, 1), change
        assert passes(found) == set(kinds).issubset(ALLOWED)
    assert {kind for _, kinds in CASES for kind in kinds} == {*FORBIDDEN, *ALLOWED}


@pytest.fixture
def http():
    with requests.Session() as session:
        session.trust_env = False
        yield session


@pytest.fixture
def send(cloud, http):
    def send(conversation, replacing=""):
        attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": WORKING}
        url = f"{cloud.url}/emea/v3/conversations/{conversation}/activities/{replacing or 1}"
        activity = {"type": "message", "attachments": [attachment]}
        return http.request("PUT" if replacing else "POST", url, json=activity, timeout=30)

    return send


def test_the_connector_limits_a_whole_channel_and_the_tenant(cloud, send, monkeypatch):
    monkeypatch.setattr(connector, "CHAT_LIMITS", [(2, 3600)])
    monkeypatch.setattr(connector, "TENANT_LIMITS", [(3, 3600)])
    assert send("channel;messageid=1", send("channel;messageid=1").json()["id"]).ok
    refused = send("channel;messageid=2")
    assert refused.status_code == 429 and int(refused.headers["Retry-After"]) > 0
    assert [send(chat).status_code for chat in ("one", "another")] == [201, 429]
    assert cloud.connector.throttled == 2


def test_a_failed_request_takes_effect_only_if_it_is_applied(cloud, send):
    cloud.connector.largest = 100
    assert send("failing").status_code == 413
    cloud.clear()
    for applied, posts in [(False, 0), (True, 2)]:
        cloud.fail("POST", 502, times=1, applied=applied)
        assert send("failing").status_code == 502
        cloud.fail("POST", 0, times=1, applied=applied)
        with pytest.raises(requests.ConnectionError):
            send("failing")
        assert len(cloud.connector.posts_in("failing")) == posts


def test_the_model_counts_tokens(cloud, model, http):
    model.will_say("Hello.")
    body = {"model": "m", "messages": [{"role": "system", "content": "Be brief."}, *request("Hi")]}
    key = {"Authorization": f"Bearer {API_KEY}"}
    usage = http.post(f"{cloud.url}/v1/chat/completions", json=body, headers=key).json()["usage"]
    assert usage == {"prompt_tokens": 3, "completion_tokens": 2, "total_tokens": 5}


def test_two_replicas_answer_each_question_once_and_in_order(cloud, postgres, objects, tmp_path):
    sizes = {"questions": 40, "conversations": 10, "at_once": 10, "charts": 0, "resends": 0.2}
    crashes = {"kills": 1, "stops": 0, "sandbox_kills": 0, "database_restarts": 0}
    plan = Plan(replicas=2, takeover_seconds=6, down_seconds=0, patience=60, **sizes, **crashes)
    result = run(plan, cloud, tmp_path, postgres, objects, cold=False)
    assert result.injected["bot: SIGKILL"] == 1 and result.injected["Teams: resend, acknowledged"]
    assert {kind: x for kind, x in result.found.items() if x and kind not in ALLOWED} == {}
    assert len(result.found["error cards with Try again"]) < plan.questions / 4
