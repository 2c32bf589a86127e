"""Decide what to do about each thing that a run noticed."""

import re
from collections.abc import Iterator

from analysis.outcome import Outcome
from analysis.results import Note, Problem
from analysis.workings import Finding

# These are facts of the file, which no other code would change.
ONLY_SAID = {"partial", "tie", "unmatched"}
# How Python writes a result that is missing or is a whole Series, and an f-string without its f.
NO_VALUE = re.compile(r"\b(nan|NaT|inf|dtype: \w+)\b|<NA>|\{[a-z_][^{}'\"]*\}")


class Withheld(Problem):
    """The result would mislead. `meant` are real values that the asker may have had in mind."""

    def __init__(self, finding: Finding) -> None:
        note = note_on(finding)
        super().__init__(note.key, **note.params)
        self.meant = finding.others[:3] if finding.kind == "misspelt" else []


def findings(outcome: Outcome, question: str) -> list[Finding]:
    """Code often looks for values just in case. Their absence matters only if it shows."""
    is_empty = any(not each.row_count for each in outcome.workings.selections)
    found = [
        each
        for each in [*outcome.findings, *_ties(outcome)]
        if each.kind != "absent" or is_empty or outcome.error or is_asked(each, question)
    ]
    # One join is one finding, and the one that names a column says most.
    joins = sorted((each for each in found if each.kind == "multiplied"), key=lambda f: f.column)
    return [each for each in found if each not in joins[:-1]]


def is_asked(finding: Finding, question: str) -> bool:
    return finding.value.casefold() in question.casefold()


def was_replaced(finding: Finding, question: str) -> bool:
    """True if the asker's own word is not in the file. A difference of case is no news."""
    is_only_case = finding.value.casefold() in map(str.casefold, finding.others)
    return is_asked(finding, question) and not is_only_case


def spoils(finding: Finding, outcome: Outcome) -> bool:
    """True if the result must not be shown, even with a word of caution."""
    if finding.kind in ("absent", "outside"):  # a count of none is true, but a total of 0 is not
        selections = outcome.workings.selections
        is_void = outcome.is_blank or any(each.is_total_of_nothing for each in selections)
        return is_void or (bool(finding.elsewhere) and any(not x.row_count for x in selections))
    return finding.kind in ("misspelt", "text_as_number", "wrong_type")


def missing_value(outcome: Outcome) -> str:
    """What would be shown where a value belongs, if anything."""
    if found := NO_VALUE.search(outcome.text or str(outcome.value)):
        return found[0]
    rows = outcome.table.rows if outcome.table and not outcome.text else []
    has_only_labels = rows and all(row[-1] is None for row in rows) and len(rows[0]) <= 2
    is_lookup = any(each.conditions and not each.steps for each in outcome.workings.selections)
    is_blank = outcome.is_blank and not outcome.text
    return "nan" if is_blank or (has_only_labels and not is_lookup) else ""


def is_bare_and_empty(outcome: Outcome) -> bool:
    """With a sentence, the model has said what no rows mean."""
    return not outcome.text and outcome.table is not None and not outcome.table.row_count


def note_on(finding: Finding) -> Note:
    first, last = ([*finding.others, "", ""])[:2]
    is_short = finding.kind in ("tie", "absent") and not finding.others
    is_general = finding.kind == "multiplied" and not finding.column
    return Note.of(
        f"found_{finding.kind}{'_briefly' * (is_short or is_general)}",
        column=finding.column,
        value=finding.value,
        count=finding.count,
        others=", ".join(f"“{other}”" for other in finding.others),
        first=first,
        last=last,
    )


def _ties(outcome: Outcome) -> Iterator[Finding]:
    """A ranking's first is named as the winner, though the second has the same figure."""
    table = outcome.table
    if not table or len(table.columns) != 2 or not table.rows[1:] or outcome.findings:
        return
    level = [str(label)[:80] for label, figure in table.rows if figure == table.rows[0][1]]
    is_level = table.rows[1][1] == table.rows[0][1] and outcome.value == table.rows[0][0]
    if is_level and level[1] not in outcome.text:
        yield Finding(kind="tie", count=len(level), others=level[:8])
