"""Replicas tell the living from the dead, on a clock that the tests turn."""

from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from pydantic import SecretStr

from analysis.results import Problem
from bot import heartbeat
from bot.storage import replicas
from bot.storage.bucket import Bucket
from bot.storage.conversations import Store
from bot.storage.database import connect, migrate
from bot.storage.files import DataFolder
from bot.storage.patience import OUTAGE
from bot.storage.replicas import Replica

TAKEOVER = 20


@pytest.fixture(scope="module")
def database(postgres):
    migrate(engine := connect(None, SecretStr(postgres.new_database())))
    yield engine
    engine.dispose()


@pytest.fixture
def engine(database):
    with database.begin() as db:
        db.exec_driver_sql("DELETE FROM replicas")
    return database.execution_options()


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000, monotonic=lambda: clock.now)
    monkeypatch.setattr(replicas, "time", clock)
    return clock


@pytest.fixture
def pair(engine, clock):
    one, two = Replica(engine, "same", TAKEOVER), Replica(engine, "same", TAKEOVER)
    assert one.join() and two.join() and one.beat()
    return one, two


def beat_for(seconds, replica, clock):
    for _ in range(seconds):
        clock.now += 1
        assert replica.beat()


def test_one_that_is_frozen_or_cut_off_is_struck_off_and_learns_it(pair, clock):
    living, frozen = pair
    beat_for(TAKEOVER - 1, living, clock)
    assert not living.dead_among({frozen.id}) and not frozen.is_beating
    beat_for(1, living, clock)
    assert living.dead_among({living.id, frozen.id}) == {frozen.id}
    assert not frozen.beat() and living.beat()


def test_an_outage_counts_against_nobody(pair, clock):
    first_back, other = pair
    clock.now += 10 * TAKEOVER
    beat_for(TAKEOVER - 1, first_back, clock)
    assert other.beat()


def test_nor_does_one_that_holds_a_heartbeat_up(engine, pair, clock):
    @sa.event.listens_for(engine, "before_cursor_execute", once=True)
    def hang(*_):
        clock.now += 10 * TAKEOVER

    first_back, other = pair
    assert first_back.beat() and clock.now > 1000 and other.beat()


def test_a_read_only_database_is_an_outage(engine):
    with pytest.raises(OUTAGE), engine.begin() as db:
        db.exec_driver_sql("SET TRANSACTION READ ONLY")
        db.exec_driver_sql("DELETE FROM replicas")


async def test_files_move_into_a_bucket_only_once_no_replica_needs_them(
    engine, objects, tmp_path, monkeypatch
):
    for name, value in (container := objects.new_container()).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(heartbeat, "BEAT_SECONDS", 0.02)
    data, disk = tmp_path / "data", tmp_path / "disk"
    for folder in (data, disk / "cache", disk / "tables/one"):
        folder.mkdir(parents=True)
    for part in ("cache", "tables"):
        (data / part).symlink_to(disk / part)
    (table := data / "tables/one/a.arrow").write_text("rows")
    (copy := data / "cache/part-1").write_text("stale")
    moving = Store(engine, Bucket(data, container["SHEETMATE_FILES_URL"]))

    async with heartbeat.as_replica(Store(engine, DataFolder(data)), TAKEOVER, in_teams=True):
        with pytest.raises(Problem, match="replicas_differ"):
            async with heartbeat.as_replica(moving, TAKEOVER, in_teams=True):
                pass
        assert table.exists() and not objects.contents(container)
    async with heartbeat.as_replica(moving, TAKEOVER, in_teams=True):
        assert objects.contents(container) == {"tables/one/a.arrow": b"rows"}
        assert not table.exists() and not copy.exists()


def test_replicas_that_start_together_agree_on_their_folder(tmp_path):
    (tmp_path / "id").touch()  # the first has got this far
    second = DataFolder(tmp_path).identity()
    with (tmp_path / "id").open("a") as mark:
        mark.write("f" * 32)
    assert DataFolder(tmp_path).identity() == second
