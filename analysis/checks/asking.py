"""Whether a reply is of the kind, and in the language, that the question calls for."""

import re
from collections.abc import Sequence

from analysis.checks.runs import Run
from analysis.outcome import Mention, Outcome
from analysis.prompts import prompt, quoted
from analysis.results import Profile, Table

# Latin letters tell nothing of the language. Japanese goes before Chinese, whose signs it shares.
SCRIPTS = {
    "Japanese": "[\u3040-\u30ff]",
    "Korean": "[\uac00-\ud7af]",
    "Chinese": "[\u4e00-\u9fff]",
    "the question's language": "[\u0370-\u06ff\u0900-\u0e7f]",
}
FOR_A_NAME = re.compile(r"(who|which|name)\b(?!.*\b(year|number|id|month|week|day|age)s?\b)", re.I)
FOR_ONE = re.compile(r"how (many|much)\b|(who|what|where|when) (is|was|did)\b", re.I)
FOR_A_COUNT = re.compile(r"\bhow many\b", re.I)
FOR_ROWS = re.compile(
    r"\b(rows?|records?|details?|everything|information|info|data|table|file)\b", re.I
)
FOR_SEVERAL = re.compile(
    r"\b(each|per|by|every|all|and|trend|spread|distribution|breakdown)\b", re.I
)


def language_missed(question: str, text: str) -> str:
    """The asker's language, if the reply has none of its letters."""
    latin = len(re.findall("[A-Za-z]+", question))
    for language, letter in SCRIPTS.items():
        if len(re.findall(letter, question)) > 2 * latin:
            is_english = len(re.findall(r"\b[a-z]+\b", text)) >= 2
            return language if is_english and not re.search(letter, text) else ""
    return ""


def point_missed(question: str, mentions: list[Mention], run: Run) -> str:
    """What to tell a small model that has given the score, say, when asked who scored."""
    outcome = run.outcome
    if not outcome.used:
        return prompt("table_unread")
    # In a long question, some word or other will match a cell by chance.
    unused = [each for each in mentions if each.value.casefold() not in run.code.casefold()]
    if unused and len(unused) == len(mentions) and len(question) < 200:
        return prompt(
            "mention_unused", value=quoted(unused[0].value), column=quoted(unused[0].column)
        )
    if outcome.text or outcome.charts or FOR_SEVERAL.search(question):
        return ""
    if FOR_A_COUNT.search(question) and (isinstance(outcome.value, str) or _is_wide(outcome.table)):
        return prompt("count_wanted")
    if FOR_A_NAME.match(question) and type(outcome.value) in (int, float):
        return prompt("name_wanted")
    has_rows = outcome.table is not None and outcome.table.row_count > 1
    is_one_row = outcome.table is not None and outcome.table.columns[:1] == [""]
    return prompt("one_wanted") if FOR_ONE.match(question) and has_rows and not is_one_row else ""


def gives_whole_rows(question: str, outcome: Outcome, tables: Sequence[Profile]) -> bool:
    """The answer is then somewhere in them, for the reader to find."""
    if outcome.text or outcome.kept or not (shown := outcome.table) or FOR_ROWS.search(question):
        return False
    across, down = shown.columns, [row[0] for row in shown.rows]
    names = ([column.name for column in table.columns] for table in tables if table.columns[2:])
    return any(each in (across, down) for each in names)


def _is_wide(table: Table | None) -> bool:
    return table is not None and len(table.columns) > 2
