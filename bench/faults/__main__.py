"""Put questions to real bots through crashes and outages, and count what goes wrong.

The model, Teams and Graph are stand-ins. It exits with 1 on any fault that is not allowed.
"""

import argparse
import shutil
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path

from tabulate import tabulate

from bench.faults.judge import ALLOWED, passes
from bench.faults.plan import Plan
from bench.faults.run import run
from tests.standins.cloud import Cloud
from tests.standins.objects import Objects
from tests.standins.postgres import Postgres

CASES_SHOWN = 5


def main():
    plan, folder = _plan(), Path(tempfile.mkdtemp(prefix="sheetmate-faults-"))
    print(f"{plan}\nThe bots' logs are in {folder}, which stays if the run fails.", flush=True)
    with ExitStack() as stack:
        servers = [stack.enter_context(each()) for each in (Postgres, Objects) if plan.replicas > 1]
        result = run(plan, Cloud(folder), folder, *servers)
    _report(result)
    if not passes(result.found):
        return 1
    shutil.rmtree(folder)
    return 0


def _plan():
    parser = argparse.ArgumentParser("python -m bench.faults", description=__doc__)
    for each in fields(Plan):
        meaning = f"{each.metadata['help']} (default: {each.default})"
        name = f"--{each.name.replace('_', '-')}"
        parser.add_argument(name, type=each.type, default=each.default, help=meaning, metavar="N")
    plan = Plan(**vars(parser.parse_args()))
    if min(plan.replicas, plan.at_once, plan.conversations) < 1:
        parser.error("--replicas, --at-once and --conversations must be at least 1")
    if plan.questions < plan.conversations:
        parser.error("there must be a question for each conversation")
    return plan


def _report(result):
    counts = [
        (kind, len(x), "yes" if kind in ALLOWED else "no") for kind, x in result.found.items()
    ]
    print(f"\n{tabulate(sorted(result.injected.items()), ['Injected', 'Times'], 'github')}")
    print(f"\n{tabulate(counts, ['Found', 'Count', 'Allowed'], 'github')}\n")
    for kind, cases in result.found.items():
        for case in list(dict.fromkeys(cases))[:CASES_SHOWN]:
            print(f"{kind}: {case}")
    print(f"\nCPU per turn, in bots once ready and their sandboxes: {result.cpu_per_turn:.3f} s")
    print(f"Longest wait for a final card: {result.longest_wait:.1f} s")


if __name__ == "__main__":
    sys.exit(main())
