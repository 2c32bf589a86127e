"""Decide what to do about each thing that a run noticed."""

import re
from collections import defaultdict
from collections.abc import Iterable
from textwrap import shorten

from analysis.checks.typed import Script
from analysis.outcome import Outcome
from analysis.results import Note, Problem
from analysis.workings import LONGEST_WORDS, Finding

# These are facts of the file, which no other code would change.
ONLY_SAID = {"partial", "tie", "unmatched"}
LACKING = {"absent", "misspelt", "no_column"}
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
    selections = outcome.workings.selections
    is_empty = outcome.value == 0 or any(not each.row_count for each in selections)
    found = [
        each
        for each in outcome.findings
        if each.kind != "absent" or is_empty or outcome.error or is_asked(each, question)
    ]
    # One join is one finding, and the one that names a column says most.
    joins = sorted((each for each in found if each.kind == "multiplied"), key=lambda f: f.column)
    return _with_marks_together([each for each in found if each not in joins[:-1]])


def is_only_said(finding: Finding) -> bool:
    return finding.kind in ONLY_SAID or _is_mark(finding)


def _is_mark(finding: Finding) -> bool:
    """True where a file has one word, such as "withheld", for each number that it lacks."""
    return finding.kind == "lost" and bool(finding.value)


def _with_marks_together(found: list[Finding]) -> list[Finding]:
    """A mark is one thing to say, however many columns have it."""
    by_mark: dict[str, dict[str, int]] = defaultdict(dict)
    for each in filter(_is_mark, found):
        counts = by_mark[each.value]
        counts[each.column] = max(each.count, counts.get(each.column, 0))
    together = [
        Finding(
            kind="lost",
            column=_names(counts),
            value=mark,
            count=sum(counts.values()),
            others=[mark],
        )
        for mark, counts in by_mark.items()
    ]
    return [each for each in found if not _is_mark(each)] + together


def _names(columns: Iterable[str]) -> str:
    return shorten(", ".join(columns), LONGEST_WORDS, placeholder="…")


def is_asked(finding: Finding, question: str) -> bool:
    """A word may have an ending, but "lose" does not ask for "L"."""
    end = "" if finding.value[3:] else "s?(?![a-z])"
    return bool(re.search(rf"(?<![a-z]){re.escape(finding.value)}{end}", question, re.IGNORECASE))


def was_replaced(finding: Finding, question: str) -> bool:
    """True if the asker's own word is not in the file. A difference of case is no news."""
    is_only_case = finding.value.casefold() in map(str.casefold, finding.others)
    is_lacking = finding.kind in LACKING and not finding.elsewhere
    return is_lacking and is_asked(finding, question) and not is_only_case


def spoils(finding: Finding, outcome: Outcome) -> bool:
    """True if the result must not be shown, even with a word of caution."""
    if finding.kind in ("absent", "outside"):  # a count of none is true, but a total of 0 is not
        selections = outcome.workings.selections
        is_void = outcome.is_blank or any(each.is_total_of_nothing for each in selections)
        hows = {step.how for each in selections for step in each.steps}
        is_void |= hows == {"sum"} and (outcome.value == 0 or shows_zero(outcome))
        return is_void or (bool(finding.elsewhere) and any(not x.row_count for x in selections))
    return finding.kind in ("misspelt", "text_as_number", "wrong_type", "fraction")


def dealt_with(script: Script, outcome: Outcome) -> set[str]:
    """Code that chose its words by whether it found any rows has dealt with there being none."""
    is_chosen = any(text.is_chosen for text in script.parts.get("text", []))
    return {"absent", "outside"} if is_chosen and not shows_zero(outcome) else set()


def shows_zero(outcome: Outcome) -> bool:
    return bool(re.search(r"(?<![\d.,:/-])0([.,]0+)?(?![.,]?\d)", outcome.text))


def missing_value(outcome: Outcome) -> str:
    """What would be shown where a value belongs, if anything."""
    if found := NO_VALUE.search(outcome.text or str(outcome.value)):
        return found[0]
    rows = outcome.table.rows if outcome.table and not re.search(r"\d", outcome.text) else []
    has_only_labels = (
        rows and all(row[-1] in (None, "inf", "-inf") for row in rows) and len(rows[0]) <= 2
    )
    is_lookup = any(each.conditions and not each.steps for each in outcome.workings.selections)
    is_blank = outcome.is_blank and not outcome.text
    return "nan" if is_blank or (has_only_labels and not is_lookup) else ""


def is_bare_and_empty(outcome: Outcome) -> bool:
    """With a sentence, the model has said what no rows mean."""
    return not outcome.text and outcome.table is not None and not outcome.table.row_count


def note_on(finding: Finding) -> Note:
    first, last = ([*finding.others, "", ""])[:2]
    return Note.of(
        _key(finding),
        column=finding.column,
        value=finding.value,
        count=finding.count,
        others=", ".join(f"“{other}”" for other in finding.others),
        first=first,
        last=last,
    )


def _key(finding: Finding) -> str:
    if _is_mark(finding):
        return "found_mark"
    if finding.kind == "unmatched" and finding.column:
        return "found_unfilled"
    details = {
        "tie": finding.others,
        "absent": finding.others,
        "multiplied": finding.column,
        "unmatched": finding.value,
    }
    is_brief = finding.kind in details and not details[finding.kind]
    return f"found_{finding.kind}_briefly" if is_brief else f"found_{finding.kind}"
