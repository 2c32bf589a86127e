"""Time each interface beside plain pandas doing the same work: `python -m bench.interfaces`.

The model is scripted and answers at once, so the figures are Sheetmate's own share of the wait.
"""

import io
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from itertools import chain
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright
from tabulate import tabulate

from tests.standins.cloud import Cloud, wait_for
from tests.standins.model import python
from tests.standins.program import COMMAND, NO_CREDENTIALS, PUBLIC_URL, Bot, environment
from tests.standins.teams import Card, Thread

SIZES, ROUNDS = (10_000, 1_000_000), 5
TABLE = "result = df.groupby('region')['revenue'].sum()"
CHART = f"{TABLE}\nresult.plot.bar(title='Revenue')\nresult"
READ = "import pandas as pd\ndf = pd.read_csv('sales.csv', parse_dates=['date'])"
ASK = """question => new Promise(done => {
  const answers = () => document.querySelectorAll(".answer"), before = answers().length;
  new MutationObserver(() => answers()[before] && done(
    [...answers()[before].querySelectorAll("td")].at(-1).textContent
  )).observe(document.body, {childList: true, subtree: true});
  document.querySelector("textarea").value = question;
  document.querySelector("form").requestSubmit();
})"""


def sales(rows):
    random = np.random.default_rng(rows)
    columns = {
        "order": np.arange(rows) + 100_000,
        "date": np.datetime64("2025-01-01") + random.integers(0, 730, rows),
        "region": random.choice(["North", "South", "East", "West"], rows),
        "product": random.choice([f"Product {n}" for n in range(50)], rows),
        "customer": random.choice([f"Customer {n}" for n in range(5000)], rows),
        "units": random.integers(1, 20, rows),
        "price": random.uniform(5, 200, rows).round(2),
        "revenue": random.uniform(5, 4000, rows).round(2),
    }
    return pd.DataFrame(columns).to_csv(index=False).encode()


def through_teams(cloud, bot, content):
    thread = Thread(cloud, bot)

    def ask(code, attach=False):
        cloud.model.will_say(python(code))
        return dict(thread.ask("question", {"sales.csv": content} if attach else None).rows)["West"]

    def repeat():
        other = thread.sibling()
        asked = other.say("run both", {"next.csv": newer})
        return dict(Card(wait_for(lambda: other.posts(asked)[2:])[0].cards[0]).rows)["West"]

    yield from beside_pandas("Teams", ask, content)
    thread.ask("save both")
    newer, names = content + content.splitlines(keepends=True)[1], {}
    yield (
        "Teams: both again on a new file",
        repeat,
        partial(plain, names, f"{TABLE}\n{CHART}", newer),
    )
    cloud.model.will_say(python("df"))
    link = thread.ask("every row").links["Table (CSV)"]
    yield (
        "Teams: every row as CSV",
        lambda: bot.get(link).content.count(b"\n"),
        lambda: names["df"][:-1].to_csv(index=False).count("\n"),
    )


def in_the_browser(cloud, page, folder, content):
    def ask(code, attach=False):
        cloud.model.will_say(python(code))
        if attach:
            page.set_input_files("[type=file]", folder / "sales.csv")
        return page.evaluate(ASK, "question")

    page.evaluate("document.querySelector('[data-say=forget]').click()")
    page.wait_for_selector("#welcome")
    return beside_pandas("Browser", ask, content)


def plain(names, code, content=None):
    """The same work by pandas, in this warm process."""
    if content:
        names["df"] = pd.read_csv(io.BytesIO(content), parse_dates=["date"])
    exec(code, names)
    if plt.get_fignums():
        plt.gcf().set_size_inches(7, 4.25)
        plt.gcf().savefig(io.BytesIO(), dpi=128)
        plt.close()
    return f"{names['result']['West']:,.2f}"


def beside_pandas(interface, ask, content):
    names = {}
    for name, code, file in [
        ("file to first answer", TABLE, content),
        ("follow-up with a table", TABLE, None),
        ("follow-up with a chart", CHART, None),
    ]:
        yield f"{interface}: {name}", partial(ask, code, file), partial(plain, names, code, file)


def in_the_terminal(cloud, folder):
    """Pairs of whole processes, start-up included."""

    def run(*command):
        subprocess.run(command, cwd=folder, env=environment(cloud), capture_output=True, check=True)

    def ask():
        cloud.model.will_say(python(TABLE))
        run(COMMAND, "ask", "sales.csv", "-q", "question")

    def alone(code):
        return lambda: run(sys.executable, "-c", f"{READ}\n{code}")

    (folder / "script.py").write_text(TABLE)
    yield "inspect", lambda: run(COMMAND, "inspect", "sales.csv"), alone("df.describe()")
    yield "run", lambda: run(COMMAND, "run", "script.py", "sales.csv"), alone(TABLE)
    yield "ask", ask, alone(TABLE)


def timed(work):
    time.sleep(0.2)  # people pause between questions, and the next worker is forked meanwhile
    started = time.perf_counter()
    return work(), (time.perf_counter() - started) * 1000


def measure(cloud, bot, page, folder, rows):
    content, times = sales(rows), defaultdict(list)
    (folder / "sales.csv").write_bytes(content)
    for _ in range(ROUNDS):
        chats = through_teams(cloud, bot, content), in_the_browser(cloud, page, folder, content)
        for name, *pair in chain(*chats, in_the_terminal(cloud, folder)):
            (ours, our_time), (theirs, their_time) = map(timed, pair)
            assert ours == theirs
            times[name].append((our_time, their_time))
    for name, pairs in times.items():
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        yield name, f"{rows:,}", f"{ours:,.0f}", f"{theirs:,.0f}"


def main():
    plt.switch_backend("agg")
    with tempfile.TemporaryDirectory() as name:
        cloud = Cloud(folder := Path(name))
        (folder / "site").mkdir()
        site = Bot(cloud, folder / "site", **NO_CREDENTIALS)
        with (
            Bot(cloud, folder, SHEETMATE_PUBLIC_URL=PUBLIC_URL) as bot,
            site,
            sync_playwright() as playwright,
        ):
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.on("dialog", lambda dialog: dialog.accept())
            page.goto(site.address)
            table = [row for rows in SIZES for row in measure(cloud, bot, page, folder, rows)]
    print(tabulate(table, ["Work", "Rows", "Sheetmate, ms", "Plain pandas, ms"], "github"))


if __name__ == "__main__":
    main()
