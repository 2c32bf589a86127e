"""Put an answer together from the run that gave it, and the earlier looks that it leans on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from analysis.checks.doubts import note_on
from analysis.checks.figures import Known
from analysis.needs import needs_of
from analysis.outcome import Outcome
from analysis.results import Answer, Dataset, Input, Note, Recipe, main_table, tables_in
from analysis.workings import Finding, Workings


@dataclass(frozen=True)
class Run:
    code: str
    outcome: Outcome
    kept: Sequence[Dataset] = ()
    findings: list[Finding] = field(default_factory=list)


@dataclass(frozen=True)
class Result:
    answer: Answer
    kept: Sequence[Dataset] = ()


def result_of(
    run: Run,
    typed: str,
    looks: list[Run],
    datasets: Sequence[Dataset],
    lacking: list[Finding],
    notes: Sequence[str],
) -> Result:
    """`typed` is what the model wrote itself. A reply that read no table rests on all its looks."""
    leaned_on = _leaned_on(typed, looks) + ([] if run.outcome.used else looks[-1:])
    runs = [each for each in looks if each in leaned_on or not run.outcome.used] + [run]
    findings = [finding for each in [*leaned_on, run] for finding in each.findings] + lacking
    cautions = {repr(note): note for note in [*map(Note.of, notes), *map(note_on, findings)]}
    code = "\n\n".join(dict.fromkeys(each.code for each in runs if each.code))
    outcome = together([each.outcome for each in runs])
    answer = outcome.answer(code or None, datasets, list(cautions.values()))
    keeper = looks[-1] if looks and not run.kept else run
    if keeper.kept and keeper not in runs:  # later answers need what it made
        runs.insert(-1, keeper)
    recipe = recipe_of([each for each in runs if each.code], datasets, keeper.kept)
    return Result(answer.model_copy(update={"recipe": recipe}), keeper.kept)


def recipe_of(
    runs: list[Run], datasets: Sequence[Dataset], kept: Sequence[Dataset]
) -> Recipe | None:
    if not runs or not (now := runs[-1].outcome.now):
        return None
    main, used = main_table(datasets), {name for each in runs for name in each.outcome.used}
    read = [table for table in tables_in(datasets) if table.name in used]
    return Recipe(
        runs=[each.code for each in runs],
        now=now,
        inputs=list(map(Input.of, datasets)),
        main=main.name if main else "",
        needs=needs_of("\n".join(each.code for each in runs), read),
        kept=list(map(Input.of, kept)),
    )


def _leaned_on(typed: str, looks: list[Run]) -> list[Run]:
    """For each figure, the last look that shows it. One that was corrected drops out."""
    left, found = set(Known("").unsupported(typed)), []
    for look in reversed(looks):
        still = left.intersection(Known(look.outcome.printed).unsupported(typed))
        if still != left:
            found.append(look)
        left = still
    return found


def together(outcomes: list[Outcome]) -> Outcome:
    if not outcomes[1:]:
        return outcomes[0]
    workings = [each.workings for each in outcomes]
    selections = list({repr(x): x for each in workings for x in each.selections}.values())
    later = [condition for each in workings for condition in each.later]
    then = [how for each in workings for how in each.then]
    behind = next(filter(None, (each.behind for each in outcomes)), None)
    parts = {
        "charts": next((each.charts for each in outcomes[::-1] if each.charts), []),
        "used": [name for each in outcomes for name in each.used],
        "workings": Workings(selections=selections, later=later, then=then),
        "behind": None if selections[1:] else behind,
    }
    return outcomes[-1].model_copy(update=parts)
