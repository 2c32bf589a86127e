"""Signing keys come and go. The clock is the test's."""

import asyncio
import threading

import pytest
from aiohttp import web

from bot.teams import keys
from bot.teams.signatures import Signatures
from tests.standins.identity import APP_ID

URL = "https://smba.trafficmanager.net/emea/"
MINUTE, HOUR, DAY = 61, 3601, 24 * 3600 + 1
FETCH = "openidconfiguration"


class Gate:
    def __init__(self, identity):
        self.now, self._identity = 0, identity
        self._signatures = Signatures(APP_ID, keys.Keys(lambda: self.now))

    async def status(self, name="first", after=0):
        self.now += after
        header = self._identity.sign(URL, key=(name, self._identity.keys[0][1]))
        try:
            await self._signatures.check(header, {"serviceUrl": URL})
        except web.HTTPException as refusal:
            return refusal.status
        return 200

    def publish(self, *names):
        self._identity.keys = [(name, self._identity.keys[0][1]) for name in names]

    async def flood(self):
        return set(await asyncio.gather(*(self.status(f"unknown-{n}") for n in range(20))))


@pytest.fixture
def gate(cloud, monkeypatch):
    for name in ("https_proxy", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    for name, value in cloud.network.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(cloud.identity, "keys", cloud.identity.keys)  # to have them put back
    (gate := Gate(cloud.identity)).publish("first")
    return gate


async def test_a_new_key_works_within_a_minute_and_a_withdrawn_one_ends_within_an_hour(gate):
    assert await gate.status() == 200
    gate.publish("first", "second")
    assert await gate.status("second", after=MINUTE) == 200
    gate.publish("second")
    assert [await gate.status(after=HOUR), await gate.status("second")] == [401, 200]


async def test_unknown_keys_cost_one_fetch_a_minute(gate, cloud):
    for fetches in (1, 2):
        assert await gate.flood() == await gate.flood() == {401}
        assert await gate.status(after=MINUTE) == 200
        assert len(cloud.called(FETCH)) == fetches


async def test_a_known_key_does_not_wait_for_the_fetch_that_a_flood_caused(gate, monkeypatch):
    assert await gate.status() == 200
    gate.now += MINUTE
    release, published = threading.Event(), keys._published
    monkeypatch.setattr(keys, "_published", lambda: release.wait(30) and published())
    flood = asyncio.create_task(gate.flood())
    await asyncio.sleep(0.01)
    good = asyncio.create_task(gate.status())
    for _ in range(10):  # turns of the loop, and no time
        await asyncio.sleep(0)
    was_done = good.done()
    release.set()
    assert (was_done, await good, await flood) == (True, 200, {401})


@pytest.mark.parametrize("status", [500, 200], ids=["down", "nonsense"])
async def test_the_keys_outlast_an_outage_for_a_day(gate, cloud, status):
    assert await gate.status() == 200
    cloud.fail("login.botframework.com", status)
    gate.now += HOUR
    assert (await gate.flood(), await gate.status()) == ({401}, 200)
    assert (await gate.status(after=DAY), await gate.flood()) == (503, {503})
    assert len(cloud.called(FETCH)) == 3
    cloud.faults.clear()
    assert await gate.status(after=1) == 200
