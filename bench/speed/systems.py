"""The systems that are compared, each in a warm process, and one timed question to any of them."""

import io
import json
import select
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from bench.accuracy import PEER_SETTINGS, ROOT, install
from bench.speed import work as formats
from bench.speed.processes import cpu_seconds, end, settle
from bench.speed.stage import Member
from tests.standins.teams import Thread


@dataclass(frozen=True)
class System:
    title: str
    module: str
    replies: Callable | None
    """What the scripted model says to it, for some work."""


SYSTEMS = {
    "teams": System("Sheetmate, through Teams", "", formats.for_sheetmate),
    "core": System("Sheetmate, without Teams", "bench.speed.library", formats.for_sheetmate),
    "pandasai": System("PandasAI", "bench.peers.ask_pandasai", formats.for_pandasai),
    "langchain": System("LangChain", "bench.peers.ask_langchain", formats.for_langchain),
    "smolagents": System("smolagents", "bench.peers.ask_smolagents", formats.for_smolagents),
    "autogen": System("AutoGen, local executor", "bench.peers.ask_autogen", formats.for_autogen),
    "pandas": System("Bare pandas", "bench.speed.bare", None),
}
OURS, IN_PROCESS = ["teams", "core"], ["pandasai", "langchain", "smolagents"]
PEERS = [*IN_PROCESS, "autogen"]


@dataclass
class Answer:
    started: float
    ended: float
    text: str
    charts: list = field(default_factory=list)


class InTeams:
    """From the signed request to the final card, in a channel's thread."""

    def __init__(self, stage, settings):
        self._stage, self._bot = stage, stage.bot(**settings)
        self._bot.start()
        self.process = self._bot.process

    def ask(self, question, file=None):
        if file:
            self._member = Member(Thread(self._stage, self._bot))
        turn = self._member.ask(question, file and {file.name: file.read_bytes()})
        return Answer(turn.started, turn.ended, turn.card.text, turn.card.charts)

    def close(self):
        end(self.process)


class Warm:
    """From the call to its return, as timed within the system's own process."""

    def __init__(self, stage, name, settings):
        self._folder, self._limit = stage.new_folder(), stage.options.limit
        programs, home = Path(sys.executable).parent, str(self._folder)
        if name in PEERS:
            if not shutil.which("uv"):
                sys.exit("The peers' environments are made with uv, which is not on the PATH.")
            programs = install(name, stage.options.cache.resolve())
        own = {"HOME": home, "TMPDIR": home, "PATH": str(programs)}
        # Not by -m: PandasAI's log inspects the stack, and runpy's frames would make that slow.
        script = ROOT / "bench" / "peers" / "warm.py"
        self._command = [programs / "python", "-P", script, SYSTEMS[name].module]
        self._environment = stage.environment(**PEER_SETTINGS | own | settings)
        self._launch()

    def ask(self, question, file=None):
        """At the time limit it is stopped, and goes on with the file but without its history."""
        if file:
            self._file = Path(shutil.copy(file, self._folder)).name
        order = {"question": question, "file": self._file if file or self._is_new else None}
        print(json.dumps(order), file=self.process.stdin, flush=True)
        self._is_new, started = False, time.monotonic()
        if not select.select([self.process.stdout], [], [], self._limit)[0]:
            self.close()
            self._launch()
            return Answer(started, started + self._limit, "(out of time)")
        reply, charts = self._read(), []
        for chart in self._folder.rglob("*.png"):
            charts.append(chart.read_bytes())
            chart.unlink()
        rows = (reply.get("table") or {}).get("rows")
        text = " ".join(str(part) for part in (reply["text"], reply.get("value"), rows) if part)
        return Answer(reply["started"], reply["ended"], text, charts)

    def close(self):
        end(self.process)

    def _launch(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with (self._folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                self._command, cwd=self._folder, env=self._environment, stderr=log, **pipes
            )
        self._is_new = True
        self._read()

    def _read(self):
        line = self.process.stdout.readline()
        assert line, (self._folder / "log").read_text()[-3000:]
        return json.loads(line)


def launch(stage, name, **settings):
    return closing(InTeams(stage, settings) if name == "teams" else Warm(stage, name, settings))


@contextmanager
def running(stage, names=SYSTEMS):
    with ExitStack() as stack:
        chosen = [name for name in names if name in stage.options.systems]
        yield {name: stack.enter_context(launch(stage, name)) for name in chosen}


@dataclass
class Timing:
    """In milliseconds, without the time that the model took."""

    whole: float
    after_reply: float
    cpu: float
    calls: list


def timed(stage, name, system, work, frame, file=None):
    """Ask with the scripted model, and check the answer against `frame`."""
    replies, model = SYSTEMS[name].replies, stage.model
    model.play(*replies(work) if replies else [])
    before = cpu_seconds(system.process.pid)
    answer = system.ask(work.question if replies else formats.printing(work), file)
    cpu = settle(system.process.pid) - before
    assert formats.says(answer.text, formats.expected(work, frame)), f"{name}: {answer.text}"
    sizes = [Image.open(io.BytesIO(chart)).size for chart in answer.charts]
    assert sizes == [formats.PIXELS] * work.draws, f"{name} drew {sizes}"
    whole = answer.ended - answer.started - model.seconds
    before_model = model.calls[0].received - answer.started if model.calls else 0
    return Timing(whole * 1000, (whole - before_model) * 1000, cpu * 1000, model.calls)


def best(figures, among):
    """The title and figure of the lowest among those that were run: a list of one, or none."""
    ranked = sorted((figures[name], SYSTEMS[name].title) for name in among if name in figures)
    return [(title, figure) for figure, title in ranked[:1]]


def ours(figures):
    return [(SYSTEMS[name].title, figures[name]) for name in OURS if name in figures]
