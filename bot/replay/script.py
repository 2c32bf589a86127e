"""A plan as a script for `sheetmate run`."""

import shlex
from collections.abc import Mapping

from analysis.results import Problem
from bot.replay import syntax
from bot.replay.plan import Needed, Plan
from bot.replay.planning import plan_of
from cards import report
from cards.report import Entry
from cards.wording import say


def of_report(entries: list[Entry]) -> str:
    if not (plan := plan_of(entries)).cells:
        raise Problem("report_no_code")
    heading = [report.title(entries), report.summary(entries)]
    return written(plan, "report.py", heading, {each.number: each.byline for each in entries})


def written(plan: Plan, name: str, heading: list[str], bylines: Mapping[int, str]) -> str:
    remarks = [*heading, "", *_how(name, plan.files)]
    files = [syntax.directive("file", x.model_dump(exclude_defaults=True)) for x in plan.files]
    header = [syntax.FIRST_LINE, *map(syntax.comment, remarks), *files]
    cells = [syntax.cell_lines(cell, bylines.get(cell.number, "")) for cell in plan.cells]
    return "\n\n\n".join("\n".join(lines) for lines in [header, *cells]) + "\n"


def _how(name: str, files: list[Needed]) -> list[str]:
    needed = [each for each in files if not each.optional] or files[:1]
    names = [each.name for each in needed]
    paths = [f"{x.number}/{x.name}" if names.count(x.name) > 1 else x.name for x in needed]
    paths = [f"./{each}" if each.startswith("-") else each for each in paths]
    lines = [say("script_how"), "", f"    sheetmate run {name} {shlex.join(paths)}", ""]
    lines.append(say("script_order"))
    if len({each.name for each in files}) < len(files):
        lines.append(say("script_versions"))
    if any(each.optional for each in files):
        lines.append(say("script_optional"))
    return lines
