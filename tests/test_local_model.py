"""The embedded model, from a stand-in hub through the real converter and the real llama.cpp."""

import json
import re
from functools import partial
from pathlib import Path

import pytest
import requests

from bot.local import convert
from bot.local.hub import PREFERRED, SMALLER
from tests.samples import SALES
from tests.standins.cloud import wait_for
from tests.standins.hub import tiny_model
from tests.standins.program import NO_CREDENTIALS, NO_MODEL, Bot, run
from tests.standins.screen import Screen
from tests.standins.teams import Chat

TINY = tiny_model()


@pytest.fixture(scope="module")
def gguf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    for name, content in TINY.items():
        (folder / name).write_bytes(content)
    convert.to_gguf(folder, folder / "model.safetensors", folder / "tiny.gguf")
    return folder / "tiny.gguf"


@pytest.fixture
def ask(cloud, tmp_path):
    (tmp_path / "sales.csv").write_bytes(SALES)
    return partial(run, cloud, tmp_path, "ask", "-q", "hi", "--json", **NO_MODEL)


def assert_answered_by(done, name):
    reply, label = json.loads(done.stdout)["text"].splitlines()[:2]
    assert reply == "ok" and re.match(f"Written by {name}, .* for trying things out", label)


def test_the_default_is_downloaded_once_with_a_progress_bar(ask, cloud, gguf, tmp_path):
    cloud.hub.publish(PREFERRED, {PREFERRED.weights: gguf.read_bytes()})
    with Screen(cloud, tmp_path, "ask", "-q", "hi", **NO_MODEL) as screen:
        screen.wait_for(r"Downloading Qwen3-4B.*gguf: +100%\|.*Written by Qwen3-4B")
    cloud.calls.clear()
    # The key of some other program is no choice of a model, and a proxy must not see the call.
    assert_answered_by(ask(OPENAI_API_KEY="other", HTTP_PROXY=cloud.url), "Qwen3-4B")
    assert cloud.calls == []


def test_where_the_hub_refuses_it_the_smaller_one_is_used_and_said(ask, cloud, tmp_path):
    cloud.hub.publish(SMALLER, TINY)
    for _ in range(2):
        done = ask()
        assert_answered_by(done, "SmolLM2-1.7B")
        assert "did not supply Qwen3-4B, so the smaller" in done.stderr
    assert len(cloud.called("GET .*model.safetensors")) == 1
    assert not list(tmp_path.rglob("*.safetensors"))


def test_a_hub_that_fails_is_not_taken_for_one_that_refuses(ask, cloud, tmp_path):
    cloud.hub.publish(SMALLER, TINY)
    cloud.fail("Qwen", 400)
    left = tmp_path / f"models/assets/sheetmate/{PREFERRED.name}/{PREFERRED.revision}/source"
    left.mkdir(parents=True)
    done = ask()
    assert done.returncode == 2 and "Qwen3-4B could not be downloaded" in done.stderr
    assert not cloud.called("Smol") and not left.exists()


@pytest.mark.parametrize(
    ("file", "cause"),
    [("", "SmolLM2-1.7B could not be"), ("no.gguf", "no such file"), ("sales.csv", "not start")],
)
def test_no_model_to_be_had_names_the_cause(ask, file, cause):
    done = ask(SHEETMATE_LOCAL_MODEL=file)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


def model_process(bot):
    children = Path(f"/proc/{bot.process.pid}/task/{bot.process.pid}/children").read_text()
    processes = (Path("/proc", pid) for pid in children.split())
    return next(each for each in processes if b"bot.local" in (each / "cmdline").read_bytes())


def listening_port(process):
    sockets = {link.readlink().name for link in (process / "fd").iterdir()}
    rows = map(str.split, (process / "net/tcp").read_text().splitlines()[1:])
    (address,) = [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets]
    host, port = address.split(":")
    assert host == "0100007F", "not on loopback"
    return int(port, 16)


def test_its_server_is_the_bots_alone_and_ends_with_it(cloud, gguf, tmp_path):
    settings = NO_MODEL | NO_CREDENTIALS | {"SHEETMATE_LOCAL_MODEL": str(gguf)}
    with Bot(cloud, tmp_path, playground=True, **settings) as bot:
        chat, process = Chat(cloud, bot), model_process(bot)
        assert "Written by tiny" in chat.ask("hi").text
        assert "Written by" not in chat.ask("help").text
        assert "too long for the language model" in chat.ask("長" * 4000).text
        with requests.Session() as other_user:
            other_user.trust_env = False
            url = f"http://127.0.0.1:{listening_port(process)}/v1/chat/completions"
            assert other_user.post(url, json={"messages": []}).status_code == 401
    wait_for(lambda: not (process / "exe").exists())
