"""Count the checks' misses and false alarms: `python -m bench.checks [--show] [CASES.toml...]`.

A case is a question about the example file and a model's reply to it, labelled sound or with its
one flaw. The reply goes through the real sandbox and review. It is flagged if it is sent back.
"""

import argparse
import asyncio
import tempfile
import tomllib
from collections import Counter
from datetime import datetime
from pathlib import Path
from uuid import uuid4

from tabulate import tabulate

import examples
from analysis.checks.review import Retry, Review
from analysis.checks.runs import Run
from analysis.results import Dataset
from analysis.runner import Runner
from bot import settings, wiring

CASES = sorted(Path(__file__).with_name("cases").glob("*.toml"))
NOW = datetime.fromisoformat("2027-01-02T12:00Z")


async def objection(case: dict[str, str], runner: Runner, file: Dataset) -> str:
    review = Review([{"role": "user", "content": f"[{NOW:%A %F}]\n{case['question']}"}], [file])
    if code := case.get("code"):
        outcome = await runner.execute(code, [file], NOW, [file.path.with_name(uuid4().hex)])
        if outcome.error and case["kind"] == "sound":
            raise SystemExit(f"{case['question']}: {outcome.error}")
        try:
            review.code(Run(code, outcome))
        except Retry as retry:
            if outcome.is_final or outcome.error:
                return retry.feedback
    try:
        if "prose" in case:
            review.prose(case["prose"])
    except Retry as retry:
        return retry.feedback
    return ""


async def measure(paths: list[Path], show: bool) -> None:
    runner = wiring.new_runner(settings.load(), most_cells=wiring.CARD_CELLS)
    counts: Counter[tuple[str, str, bool]] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        async with runner.sandbox:
            file = await runner.load("orders.csv", examples.FILE, Path(folder, "orders.arrow"))
            for path in paths:
                for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]:
                    said = await objection(case, runner, file)
                    counts[path.stem, case["kind"], bool(said)] += 1
                    if show and bool(said) == (case["kind"] == "sound"):
                        print(*case.values(), f"=> {said or 'passed'}\n", sep="\n")
    kinds = sorted({key[:2] for key in counts})
    rows = [[*kind, counts[*kind, True], counts[*kind, False]] for kind in kinds]
    print(tabulate(rows, ["Cases", "Label", "Flagged", "Passed"], "github"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=Path, default=CASES)
    parser.add_argument("--show", action="store_true", help="print each miss and false alarm")
    options = parser.parse_args()
    asyncio.run(measure(options.cases, options.show))
