"""Each interface's features, with plain pandas doing the same.

A pair is a name and two functions: Sheetmate's, then pandas'. Each gives its seconds and a result.
"""

import io
import subprocess
import sys
import time
from contextlib import chdir
from functools import partial

import pandas as pd

from bench.speed.files import KINDS
from bench.speed.stage import Member
from bench.speed.work import CHART, TABLE, printing
from tests.standins.model import python
from tests.standins.program import COMMAND
from tests.standins.teams import Thread

ASK = """question => new Promise(done => {
  const answers = () => document.querySelectorAll(".answer"), before = answers().length;
  new MutationObserver(() => answers()[before] && done(
    [...answers()[before].querySelectorAll("td, th")].map(cell => cell.textContent).join(" ")
  )).observe(document.body, {childList: true, subtree: true});
  document.querySelector("textarea").value = question;
  document.querySelector("form").requestSubmit();
})"""
EXPORTS = {
    "csv": ("Table (CSV)", pd.DataFrame.to_csv, pd.read_csv),
    "xlsx": ("Table (Excel)", pd.DataFrame.to_excel, partial(pd.read_excel, engine="calamine")),
}


def clocked(work, *arguments, **options):
    started = time.monotonic()
    result = work(*arguments, **options)
    return time.monotonic() - started, result


class Case:
    """One file, and pandas at work on it in this warm process."""

    def __init__(self, stage, kind, rows):
        self.stage, self.kind, self.rows = stage, kind, rows
        self.file, self.names = stage.file(rows, kind), {"pd": pd}

    def plain(self, *works, file=None):
        code = f"df = {KINDS[self.kind].read}\n" * bool(file) + "".join(x.plain for x in works)
        self.names["file"] = file
        with chdir(self.stage.folder):
            return clocked(exec, code, self.names)[0], self.names["result"]

    def questions(self, ask):
        for name, work, file in [
            ("file to first answer", TABLE, self.file),
            ("follow-up with a table", TABLE, None),
            ("follow-up with a chart", CHART, None),
        ]:
            yield name, partial(ask, work, file), partial(self.plain, work, file=file)


def in_thread(member, work, file=None):
    member.chat.cloud.model.play(python(work.code))
    turn = member.ask(work.question, file and {file.name: file.read_bytes()})
    return turn.ended - turn.started, turn.card.text


def through_teams(case, bot):
    member = Member(Thread(case.stage, bot))
    yield from case.questions(partial(in_thread, member))

    suffix = "xlsx" if case.kind == "xlsx" else "csv"
    title, write, read = EXPORTS[suffix]
    case.stage.model.play(python("df"))
    link = member.ask("Show every row.").card.links[title]

    def download():
        seconds, response = clocked(bot.get, link)
        return seconds, str(len(read(io.BytesIO(response.content))))

    def export():
        return clocked(write, case.names["df"], io.BytesIO(), index=False)[0], case.rows

    yield f"every row as {suffix}", download, export

    saver, newer = Member(member.chat.sibling()), case.stage.file(case.rows + 1, case.kind)
    member.rest()
    in_thread(saver, TABLE, case.stage.file(200, case.kind))
    in_thread(saver, CHART)
    saver.ask("save both")
    time.sleep(2)  # its threads share the channel's limit on sends, and a replay makes four

    def repeat():
        turn = Member(member.chat.sibling()).ask("run both", {newer.name: newer.read_bytes()}, 3)
        return turn.ended - turn.started, turn.card.text

    yield "both, saved and run on a new file", repeat, partial(case.plain, TABLE, CHART, file=newer)


def in_the_browser(case, page):
    def ask(work, file):
        if file:
            page.set_input_files("[type=file]", file)
        return page.evaluate(ASK, work.question)

    def timed(work, file):
        case.stage.model.play(python(work.code))
        return clocked(ask, work, file)

    page.evaluate("document.querySelector('[data-say=forget]').click()")
    page.wait_for_selector("#welcome")
    return case.questions(timed)


def run(stage, *command):
    how = {"cwd": stage.folder, "env": stage.environment(), "capture_output": True, "text": True}
    seconds, done = clocked(subprocess.run, command, stdin=subprocess.DEVNULL, **how)
    assert done.returncode == 0, done.stderr
    return seconds, done.stdout


def in_the_terminal(case, _):
    """Whole processes on both sides, start-up included."""
    stage, file = case.stage, case.file
    (stage.folder / "script.py").write_text(TABLE.code)

    def alone(code, result):
        reading = f"import pandas as pd\nfile = {str(file)!r}\ndf = {KINDS[case.kind].read}"
        return lambda: (run(stage, sys.executable, "-c", f"{reading}\n{code}")[0], result)

    def ask():
        stage.model.play(python(TABLE.code))
        return run(stage, COMMAND, "ask", file, "-q", TABLE.question)

    table = alone(printing(TABLE), case.plain(TABLE, file=file)[1])
    inspect = partial(run, stage, COMMAND, "inspect", file)
    yield "`inspect`", inspect, alone("print(df.describe())", case.rows)
    yield "`run`", partial(run, stage, COMMAND, "run", "script.py", file), table
    yield "`ask`", ask, table
