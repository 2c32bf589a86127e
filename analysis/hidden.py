"""All that a model from which cells are hidden may be told of tables, runs and answers.

Each function builds its result anew from parts that it names, so whatever is added to a profile,
a check or an answer stays hidden. Code can forge all that a run reports, so a run only ever
chooses among fixed texts and the lines of its own code.
"""

import ast
import re
import warnings
from collections.abc import Sequence

from analysis.checks.review import Retry
from analysis.checks.runs import Run
from analysis.prompts import hidden_texts, prompt
from analysis.results import Answer, Column, Dataset, Profile, main_table, tables_in
from analysis.scripts import as_written

UNITS = {"%": "percent, held as fractions"} | {sign: sign for sign in "$€£¥₩₹"}
# Prompts with no gap to fill.
FIXED = (
    "columns_wanted count_wanted empty name_wanted no_result one_wanted table_unread"
    " too_large too_slow"
)
MOST_STATEMENTS = 100  # or a padded script could spell a figure by where it fails


def outlines(datasets: Sequence[Dataset]) -> list[Dataset]:
    """Kept tables are left out whole: code chose their names, columns, types and sizes."""
    is_df_kept = _is_df_kept(datasets)
    return [
        Dataset(
            name=each.name,
            path=each.path,
            main="" if is_df_kept else each.main,
            tables=list(map(_table, each.tables)),
            members=each.members,
            is_earlier=each.is_earlier,
        )
        for each in datasets
        if not each.is_kept
    ]


def about_kept(datasets: Sequence[Dataset]) -> str:
    texts = hidden_texts("tables")
    lines = [texts["kept"]] * any(each.is_kept for each in datasets)
    return " ".join(lines + [texts["kept_is_df"]] * _is_df_kept(datasets))


def feedback(retry: Retry) -> str:
    if retry.feedback in map(prompt, FIXED.split()):
        return retry.feedback
    advice = hidden_texts("advice")
    if retry.failed:
        error = [*_error(retry.failed), *filter(None, [hidden_texts("findings").get(retry.cause)])]
        return prompt("failed", error="\n".join(error))
    if noticed := hidden_texts("findings").get(retry.cause):
        return prompt("noticed", findings=noticed)
    return advice.get(retry.cause, advice["other"])


def recap(answer: Answer | None, reply: str) -> str:
    """Only for what the model wrote with cells hidden. With no answer, it was withheld."""
    texts = hidden_texts("history")
    if answer is None:
        return texts["withheld"]
    return f"{as_written(answer.code, reply)}\n{texts['shown']}" if answer.code else answer.text


def _is_df_kept(datasets: Sequence[Dataset]) -> bool:
    main = main_table(datasets)
    return any(table is main for table in tables_in(each for each in datasets if each.is_kept))


def _table(table: Profile) -> Profile:
    return Profile(
        name=table.name,
        row_count=table.row_count,
        columns=[
            Column(name=c.name, type=c.type, missing=c.missing, unit=UNITS.get(c.unit, ""))
            for c in table.columns
        ],
        rows=[],
        span=table.span,
        set_aside=table.set_aside,
    )


def _error(run: Run) -> list[str]:
    try:
        with warnings.catch_warnings(action="ignore"):  # they would quote the code in the log
            tree = ast.parse(run.code)
    except SyntaxError as error:  # found here, so it comes of the code alone
        return [f"SyntaxError at line {error.lineno}: {error.msg}"]
    except (ValueError, RecursionError, MemoryError):
        return ["SyntaxError"]
    known = hidden_texts("errors")
    named = run.outcome.error.partition("\n")[0].partition(":")[0].rpartition(".")[2]
    kind = named if named in known else "Exception"
    return [kind + _place(run, tree), known[kind]]


def _place(run: Run, tree: ast.Module) -> str:
    """The start of the statement that holds the line which the run names."""
    claimed = re.search(r"\nat line ([0-9]{1,6}): .*\Z", run.outcome.error)
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    starts = [
        each.lineno
        for each in statements[:MOST_STATEMENTS]
        if claimed and each.lineno <= int(claimed[1]) <= (each.end_lineno or 0)
    ]
    if not starts:
        return ""
    return f" at line {max(starts)}: {run.code.splitlines()[max(starts) - 1].strip()}"
