from contextlib import AsyncExitStack
from functools import partial

import pytest

from analysis.runner import EXECUTE, LOAD, Runner
from analysis.sandbox.client import Sandbox
from tests.samples import SALES
from tests.standins import program
from tests.standins.cloud import Cloud
from tests.standins.objects import Objects
from tests.standins.postgres import Postgres
from tests.standins.program import Bot
from tests.standins.teams import Chat, Thread

MODES = ["landlock", "seccomp"]


@pytest.fixture(scope="session")
def running_cloud(tmp_path_factory):
    return Cloud(tmp_path_factory.mktemp("cloud"))


@pytest.fixture
def cloud(running_cloud):
    running_cloud.clear()
    yield running_cloud
    assert running_cloud.violations == []
    assert running_cloud.model.script == [], "the model had more to say"


@pytest.fixture
def model(cloud):
    return cloud.model


@pytest.fixture
def sheetmate(cloud, tmp_path):
    (tmp_path / "sales.csv").write_bytes(SALES)
    return partial(program.run, cloud, tmp_path)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def objects():
    with Objects() as server:
        yield server


def pytest_generate_tests(metafunc):
    """A test that uses `runner` runs in both of the sandbox's modes, unless it is marked."""
    if "runner" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("mode")
        metafunc.parametrize("runner", only.args if only else MODES, indirect=True, scope="session")


@pytest.fixture(scope="session")
async def sandboxes():
    """Each is started once, however often the mode changes."""
    started = {}
    async with AsyncExitStack() as stack:

        async def sandbox(mode):
            if mode not in started:
                new = Sandbox([LOAD, EXECUTE], runs=2, modes=[mode])
                started[mode] = await stack.enter_async_context(new)
            return started[mode]

        yield sandbox


@pytest.fixture(scope="session")
async def runner(request, sandboxes):
    limits = {"max_file_mb": 50, "max_columns": 2000, "most_cells": 1000}
    return Runner(await sandboxes(request.param), seconds=20, memory_mb=512, **limits)


@pytest.fixture(scope="session")
def load(runner, tmp_path_factory):
    """A dataset never changes, so each is read once."""
    loaded = {}

    async def load(name, content):
        if (name, content) not in loaded:
            (source := tmp_path_factory.mktemp("load") / name).write_bytes(content)
            loaded[name, content] = await runner.load(name, source, source.with_name("table.arrow"))
        return loaded[name, content]

    return load


@pytest.fixture
async def sales(load):
    return await load("sales.csv", SALES)


@pytest.fixture(scope="session")
def bot(running_cloud, tmp_path_factory):
    limits = {
        "SHEETMATE_MAX_TURNS": "3",
        "SHEETMATE_MAX_FILES": "3",
        "SHEETMATE_MAX_FILE_MB": "1",
        "SHEETMATE_RUN_SECONDS": "4",
        "SHEETMATE_PUBLIC_URL": program.PUBLIC_URL,
    }
    with Bot(running_cloud, tmp_path_factory.mktemp("bot"), **limits) as bot:
        yield bot
        assert bot.errors() == []
        assert "canary" not in bot.log, "a secret, a signed address or a user's text was logged"


@pytest.fixture
def thread(cloud, bot):
    return Thread(cloud, bot)


@pytest.fixture
def chat(cloud, bot):
    return Chat(cloud, bot)
