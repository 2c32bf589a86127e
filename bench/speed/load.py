"""Many conversations at once, each a personal chat of its own member, on a small file."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np

from bench.speed.files import sales
from bench.speed.processes import cpu_seconds, end, family, megabytes, settle
from bench.speed.report import goal, goals, markdown
from bench.speed.stage import Member
from bench.speed.work import TABLE, expected, printing, says
from tests.standins.model import python
from tests.standins.program import CREDENTIALS
from tests.standins.teams import Chat

PLAIN = "botbuilder"
THINKING = 5  # seconds; then 50 conversations stay well within Teams' 50 sends a second
WAVES = {"a file and a question": True, "a follow-up": False}


class Crowd:
    def __init__(self, stage, bot, size):
        self.members = [Member(Chat(stage, bot)) for _ in range(size)]
        rows = stage.options.rows[0]
        self._attached = {"sales.csv": stage.file(rows).read_bytes()}
        self._expected = expected(TABLE, sales(rows))

    def ask(self, attach=False, times=1, at_once=None, spread=0):
        """Every member's turns, checked. They start over `spread` seconds."""

        def converse(number, member):
            time.sleep(spread * number / len(self.members))
            attached = self._attached if attach else None
            return [member.ask(TABLE.question, attached) for _ in range(times)]

        with ThreadPoolExecutor(at_once or len(self.members)) as pool:
            each = pool.map(converse, range(len(self.members)), self.members)
            turns = [turn for some in each for turn in some]
        for turn in turns:
            assert says(turn.card.text, self._expected), turn.card.text
        return turns


def busy(stage):
    """Acknowledgements and working cards while many conversations are busy."""
    size, rounds = max(stage.options.conversations // 4, 1), stage.options.rounds
    stage.model.play(python(TABLE.code))
    with stage.bot() as bot:
        crowd = Crowd(stage, bot, size)
        crowd.ask(attach=True, at_once=4)
        stage.model.delay = THINKING
        steady, burst = waits(crowd.ask(times=rounds, spread=THINKING)), waits(crowd.ask())
    limits = {"Acknowledgement": 100, "Working card": 500}
    yield goals(
        [goal(f"{name}, p99, ms", steady[name][1], f"{ms} ms", ms) for name, ms in limits.items()]
    )
    rows = [[name, "one after another", *each] for name, each in steady.items()]
    rows += [[name, "all at one instant", *each] for name, each in burst.items()]
    yield markdown(["Wait, ms", "Questions come", "Median", "p99", "Longest"], rows)
    yield (
        f"{size} conversations each ask {rounds} times, again as soon as they are answered, of a "
        f"model that takes {THINKING} s. Then all ask at one instant, which has no goal."
    )


def waits(turns):
    seconds = {
        "Acknowledgement": [turn.acknowledged - turn.started for turn in turns],
        "Working card": [turn.shown - turn.started for turn in turns],
    }
    return {name: np.percentile(each, [50, 99, 100]) * 1000 for name, each in seconds.items()}


def turns(stage):
    """Whole turns a second, beside a plain botbuilder bot."""
    size, stage.model.delay, rates, rows = stage.options.conversations, 0, {}, []
    bots = {
        "teams": ("Sheetmate", stage.bot, TABLE.code),
        PLAIN: ("Plain bot", lambda: plain_bot(stage), printing(TABLE)),
    }
    for name in filter(stage.options.systems.__contains__, bots):
        title, start, code = bots[name]
        stage.model.play(python(code))
        with start() as bot:
            Crowd(stage, bot, 2).ask(attach=True)  # to warm it
            crowd = Crowd(stage, bot, size)
            for wave, attach in WAVES.items():
                before, done = cpu_seconds(bot.process.pid), crowd.ask(attach)
                seconds = max(x.ended for x in done) - min(x.started for x in done)
                rates[name, wave], cpu = size / seconds, settle(bot.process.pid) - before
                rows.append([title, wave, rates[name, wave], cpu / size * 1000])
    yield goals(
        [
            goal(f"Turns a second, {wave}", rates["teams", wave], "the plain bot", base, 5, True)
            for wave in WAVES
            if ("teams", wave) in rates and (base := rates.get((PLAIN, wave)))
        ]
    )
    yield markdown(["Bot", "Turn", "Turns a second", "CPU a turn, ms"], rows)
    yield (
        f"{size} conversations ask at once, of a model with no delay. The stand-ins share the "
        "machine. With two sends a turn, Teams' 50 sends a second allow 25 turns."
    )


@contextmanager
def plain_bot(stage):
    process = subprocess.Popen(
        [sys.executable, "-m", "bench.peers.plain_bot"],
        cwd=stage.new_folder(),
        env=stage.environment(**CREDENTIALS),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    try:
        url = f"http://127.0.0.1:{int(process.stdout.readline())}"
        yield SimpleNamespace(process=process, url=url, playground=False)
    finally:
        end(process)


def idle(stage):
    """The memory that an idle conversation holds."""
    size, stage.model.delay, rows = stage.options.conversations, 0, []
    stage.model.play(python(TABLE.code))
    with stage.bot() as bot:
        for batch in (1, 2):  # the first fills the pools and caches that have a fixed size
            Crowd(stage, bot, size).ask(attach=True, at_once=4)
            settle(bot.process.pid)
            tree = family(bot.process.pid)
            held = sum(megabytes(pid, kind) for pid in tree for kind in ("RssAnon", "RssShmem"))
            rows.append([batch * size, len(tree), held])
    each = (rows[1][2] - rows[0][2]) / size * 1000
    file = stage.file(stage.options.rows[0]).stat().st_size / 1000
    yield goals([goal("kB for a further conversation", each, "its file", file, 0.05)])
    yield markdown(["Idle conversations", "Processes", "Resident, without mapped files, MB"], rows)
    yield "The allocator's noise hides a true zero, so a twentieth of the file counts as none."
