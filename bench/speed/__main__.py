"""Time Sheetmate beside its peers and plain pandas, and print each goal with its figure.

With no part named, all run but `conversation`. In that one the peers run what the real model
writes, UNCONFINED and with your rights: use a machine that you can throw away. Elsewhere they run
only the code that is scripted here. Making the peers' environments needs uv on the PATH.
"""

import argparse
import os
import platform
import sys
import tempfile
import time
from pathlib import Path

from bench.speed import answers, conversation, interfaces, load, reading
from bench.speed.files import KINDS
from bench.speed.stage import Stage
from bench.speed.systems import SYSTEMS

PARTS = {
    "conversation": conversation.with_the_real_model,
    "calls": conversation.calls,
    "tokens": conversation.tokens,
    "first": answers.first,
    "chart": answers.chart,
    "table": answers.table,
    "busy": load.busy,
    "turns": load.turns,
    "idle": load.idle,
    "memory": reading.memory,
    "start-up": interfaces.start_up,
    "interfaces": interfaces.features,
    "history": interfaces.history,
    "reading": reading.formats,
}
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sheetmate-bench")


def parse_options() -> argparse.Namespace:
    parts = "\n".join(f"  {name:14}{part.__doc__.splitlines()[0]}" for name, part in PARTS.items())
    parser = argparse.ArgumentParser(
        "python -m bench.speed",
        description=__doc__,
        epilog=f"parts:\n{parts}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )

    def add(name, default, says, **how):
        parser.add_argument(name, default=default, help=f"{says} (%(default)s)", **how)

    def some(name, choices):
        parser.add_argument(name, nargs="+", choices=choices, default=list(choices))

    parser.add_argument("parts", nargs="*", metavar="PART")
    some("--systems", [*SYSTEMS, load.PLAIN])
    some("--inputs", KINDS)
    some("--through", interfaces.INTERFACES)
    add("--rows", [10_000, 1_000_000], "small and large files, or one size", nargs="+", type=int)
    add("--rounds", 5, "for each median", type=int)
    add("--delay", 0.5, "seconds that the scripted model takes, which are subtracted", type=float)
    add("--conversations", 200, "for turns and idle; busy has a quarter as many", type=int)
    add("--limit", 180, "seconds for a question", type=float)
    add("--cache", CACHE, "for the peers' environments and the generated files", type=Path)
    parser.add_argument("--warm", action="store_true", help="conversation follows another one")
    parser.add_argument("--scripted", action="store_true", help="try conversation with no model")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if min(options.rounds, options.conversations, *options.rows) < 1:
        parser.error("--rounds, --conversations and --rows take positive numbers")
    options.rows.sort()
    return options


def main() -> None:
    options = parse_options()
    cores, python = len(os.sched_getaffinity(0)), platform.python_version()
    print(f"{cores} cores, Python {python}, {options.rounds} rounds, a {options.delay} s delay.")
    for name in options.parts or [name for name in PARTS if name != "conversation"]:
        started = time.monotonic()
        print(f"\n## {PARTS[name].__doc__.splitlines()[0].rstrip('.')}", flush=True)
        with tempfile.TemporaryDirectory(prefix="sheetmate-speed-") as folder:
            for block in PARTS[name](stage := Stage(Path(folder), options)):
                print(f"\n{block}", flush=True)
        if refused := stage.connector.throttled:
            print(f"\n{refused} sends were over Teams' limits, and their retries were timed too.")
        print(f"{name} took {time.monotonic() - started:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
