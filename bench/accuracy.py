"""Score Sheetmate and its peers on the same questions: `python -m bench.accuracy DIR --logs LOGS`.

DIR holds the scorer, score.py, and a folder for each set of questions. Every system asks the model
that OPENAI_BASE_URL, OPENAI_API_KEY and SHEETMATE_MODEL name. A run resumes from LOGS, so take a
new folder for another model, and delete a system's logs after changing it.

The peers run model-written code UNCONFINED, with your rights. They get a temporary working folder
and a minimal environment, which is no sandbox: use a machine that you can throw away.
"""

import argparse
import json
import math
import os
import runpy
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import NormalDist

from tabulate import tabulate

ROOT = Path(__file__).resolve().parent.parent
# The scorer files each run under its command, so a path here would tie the logs to one checkout.
COMMANDS = {
    "sheetmate": "sheetmate",
    "pandasai": "python -m bench.peers.ask_pandasai",
    "langchain": "python -m bench.peers.ask_langchain",
}
SETS = ["wtq", "sparc", "dabench"]
ENDPOINT = ["OPENAI_BASE_URL", "OPENAI_API_KEY", "SHEETMATE_MODEL"]
PEER_SETTINGS = {
    "DO_NOT_TRACK": "true",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",  # or it downloads a price list on import
    "LITELLM_MODE": "PRODUCTION",  # or it looks for a .env file
    "MPLBACKEND": "Agg",
    "PYTHON_DOTENV_DISABLED": "1",
    "PYTHONUTF8": "1",
}


def install(peer: str, logs: Path) -> Path:
    """Each peer has an environment of its own, as their pins conflict. Returns its programs."""
    folder = logs / "environments" / peer
    uv = ["uv", "--quiet"]
    if not folder.exists():
        subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    pins = ROOT / "bench" / "peers" / f"{peer}.txt"
    subprocess.run([*uv, "pip", "sync", "--python", folder, pins], check=True)
    return folder / "bin"


def environment(system: str, options: argparse.Namespace, home: str) -> dict[str, str]:
    if system == "sheetmate":
        programs = Path(sys.executable).parent
        settings = {"SHEETMATE_MODEL_SECONDS": str(options.timeout), **os.environ}
    else:
        programs = install(system, options.logs)
        settings = {name: os.environ[name] for name in ENDPOINT if name in os.environ}
        settings |= {**PEER_SETTINGS, "HOME": home, "TMPDIR": home}
    path = f"{programs}{os.pathsep}{settings.get('PATH', os.defpath)}"
    return settings | {"PATH": path, "PYTHONPATH": str(ROOT)}


def log_file(options: argparse.Namespace, system: str, name: str) -> Path:
    return options.logs / f"{system}-{name}.jsonl"


def ask(system: str, options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings = environment(system, options, folder)
        for name in options.sets:
            command = [sys.executable, options.questions / "score.py", options.questions / name]
            command += ["--command", COMMANDS[system], "--timeout", str(options.timeout)]
            command += ["--log", log_file(options, system, name)]
            command += ["--limit", str(options.limit[name])] if name in options.limit else []
            print(f"{system} on {name}", file=sys.stderr)
            subprocess.run(command, cwd=folder, env=settings, stdout=sys.stderr, check=True)


def tallies(name: str, options: argparse.Namespace) -> dict[str, Counter[str]]:
    """Verdicts and model calls on one set, over the conversations that every system has done."""
    scorer = runpy.run_path(str(options.questions / "score.py"))
    runs = {
        system: scorer["read_log"](log_file(options, system, name), COMMANDS[system])
        for system in options.systems
    }
    lines = (options.questions / name / "questions.jsonl").read_bytes().splitlines()
    counts: dict[str, Counter[str]] = {system: Counter() for system in runs}
    for conversation in map(json.loads, lines[: options.limit.get(name)]):
        if not all(conversation["id"] in done for done in runs.values()):
            continue
        for system, done in runs.items():
            replies = iter(done[conversation["id"]]["replies"])
            for turn in conversation["turns"]:
                reply = next(replies, {})  # none after a crash or a time-out
                counts[system].update(["asked", scorer["judge"](turn["expected"], reply)])
                counts[system].update(replied=bool(reply), calls=reply.get("model_calls") or 0)
    return counts


def wilson(right: int, asked: int) -> tuple[float, float]:
    """It takes questions as independent, so it is a little narrow where there are follow-ups."""
    z = NormalDist().inv_cdf(0.975)
    middle, spread = right + z**2 / 2, z * math.sqrt(right * (asked - right) / asked + z**2 / 4)
    return max(middle - spread, 0) / (asked + z**2), (middle + spread) / (asked + z**2)


def figures(count: Counter[str]) -> list[object]:
    low, high = wilson(count["right"], count["asked"])
    return [
        *(count[key] for key in ("asked", "right", "wrong", "declined")),
        count["calls"] / max(count["replied"], 1),
        f"{count['right'] / count['asked']:.0%}",
        f"{low * 100:.0f}–{high:.0%}",
    ]


def table(options: argparse.Namespace) -> str:
    sets = {name: tallies(name, options) for name in options.sets}
    if len(sets) > 1:
        sets["all"] = {
            system: sum((counts[system] for counts in sets.values()), Counter())
            for system in options.systems
        }
    rows = [
        [name, system, *figures(count)]
        for name, counts in sets.items()
        for system, count in counts.items()
        if count["asked"]
    ]
    if not rows:
        sys.exit(f"{options.logs} has no conversation done by all of {', '.join(options.systems)}.")
    headings = ["Set", "System", "n", "Right", "Wrong", "Declined", "Calls per question"]
    return tabulate(rows, [*headings, "Score", "95% interval"], "github", floatfmt=".2f")


def parse_options() -> argparse.Namespace:
    def folder(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("questions", type=folder, metavar="DIR")
    add("--logs", type=folder, required=True, help="for replies and the peers' environments")
    add("--systems", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    add("--sets", nargs="+", default=SETS, metavar="SET", help=f"default: {' '.join(SETS)}")
    add("--limit", nargs="+", type=int, metavar="N", help="conversations: one N, or one per set")
    add("--timeout", type=int, default=3000, help="seconds per question (%(default)s)")
    add("--table-only", action="store_true", help="ask nothing, and score what the logs hold")
    options = parser.parse_args()
    for needed in ["score.py", *(f"{name}/questions.jsonl" for name in options.sets)]:
        if not (options.questions / needed).is_file():
            parser.error(f"{options.questions} has no {needed}")
    limits = options.limit or []
    if len(limits) not in (0, 1, len(options.sets)) or min(limits, default=1) < 1:
        parser.error("--limit takes one positive number, or one for each set")
    options.limit = dict(zip(options.sets, limits * len(options.sets), strict=False))
    if not options.table_only and not os.environ.get("SHEETMATE_MODEL"):
        parser.error("set SHEETMATE_MODEL, and OPENAI_BASE_URL or OPENAI_API_KEY")
    return options


def main() -> None:
    options = parse_options()
    if not options.table_only:
        for system in options.systems:
            ask(system, options)
    print(table(options))


if __name__ == "__main__":
    main()
