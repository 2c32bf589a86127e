"""A conversation of five questions: its model calls, its tokens, and its time with a real model."""

import shutil
import sys
from contextlib import nullcontext
from os.path import commonprefix
from statistics import mean

from bench.speed.files import sales
from bench.speed.model import local_model
from bench.speed.report import goal, goals, markdown
from bench.speed.systems import PEERS, SYSTEMS, best, launch, timed
from bench.speed.work import CONVERSATION, expected, says
from bot.local.serving import CONTEXT_TOKENS

# What Sheetmate chooses for its local model. The peers have one prompt for every model.
SMALL = {"SHEETMATE_PROMPT": "examples", "SHEETMATE_CONTEXT_TOKENS": str(CONTEXT_TOKENS)}


def chosen(stage):
    """Teams changes no prompt, and is a rounding error beside a real model."""
    return [name for name in ["core", *PEERS] if name in stage.options.systems]


def scripted(stage, name, **settings):
    """For each question, the calls that it made."""
    rows, stage.model.delay = stage.options.rows[0], 0
    frame, files = sales(rows), iter([stage.file(rows)])
    with launch(stage, name, **settings) as system:
        return [timed(stage, name, system, x, frame, next(files, None)).calls for x in CONVERSATION]


def calls(stage):
    """Model calls for a plain question."""
    counts = {name: max(map(len, scripted(stage, name))) for name in chosen(stage)}
    yield goals([goal("Sheetmate", counts["core"], "one call", 1)] if "core" in counts else [])
    yield markdown(["System", "Calls"], [[SYSTEMS[name].title, n] for name, n in counts.items()])
    yield "The most for any of five questions, where the model's first code is right."


def tokens(stage):
    """Prompt tokens outside the cached prefix, from the second question on."""
    runs = {name: scripted(stage, name) for name in chosen(stage)}
    titles = {name: SYSTEMS[name].title for name in runs}
    if "core" in runs:
        runs["small"] = scripted(stage, "core", **SMALL)
        titles |= {"core": "Sheetmate", "small": "Sheetmate, with its prompt for small models"}
    with local_model() as model:
        counts = {name: list(uncached(model, run)) for name, run in runs.items()}
    later = {name: mean(map(float, each[1:])) for name, each in counts.items()}
    yield goals(
        [
            goal(f"{titles[name]}, a question", later[name], f"the best peer, {title}", base, 0.25)
            for name in later
            if name not in PEERS
            for title, base in best(later, PEERS)
        ]
    )
    headings = ["System", *(f"Question {n + 1}" for n in range(len(CONVERSATION)))]
    yield markdown(headings, [[titles[name], *each] for name, each in counts.items()])
    yield (
        f"By the tokenizer and chat template of {model.name}: what follows the longest prefix that "
        "a request shares with any earlier one, summed over a question's requests."
    )


def uncached(model, questions):
    earlier = [[]]
    for requests in questions:
        new = 0
        for request in requests:
            prompt = model.tokens(request.messages)
            new += len(prompt) - max(len(commonprefix([prompt, each])) for each in earlier)  # noqa: RUF071
            earlier.append(prompt)
        yield new


def with_the_real_model(stage):
    """Five questions with the real local model, in wall time."""
    with nullcontext() if stage.options.scripted else local_model() as model:
        runs = {name: list(converse(stage, name, model)) for name in chosen(stage)}
    totals = {name: sum(seconds for seconds, _ in run) for name, run in runs.items()}
    yield goals(
        [
            goal("Sheetmate, seconds", totals["core"], f"the fastest peer, {title}", base, 0.5)
            for title, base in best(totals, PEERS)
            if "core" in totals
        ]
    )
    rows = []
    for name, run in runs.items():
        seconds, right = zip(*run, strict=True)
        stopped = sum(each >= stage.options.limit - 0.001 for each in seconds)
        rows.append([SYSTEMS[name].title, totals[name], sum(right), stopped, *seconds])
    start = "after a question on another file" if stage.options.warm else "from an empty cache"
    numbers = [str(n + 1) for n in range(len(CONVERSATION))]
    yield markdown(["System", "Seconds", "Right", "Out of time", *numbers], rows)
    yield (
        f"One conversation each with {model.name if model else 'THE SCRIPTED MODEL'}, on "
        f"{stage.options.rows[0]:,} rows, {start}. A question that is stopped counts as "
        f"{stage.options.limit:g} s. A reply is right if it holds the value anywhere."
    )


def converse(stage, name, model):
    """Whole conversations take turns, not questions: the server caches only the last prompt."""
    rows, settings = stage.options.rows[0], SMALL | {"SHEETMATE_MODEL_SECONDS": "86400"}
    frame, files = sales(rows), iter([stage.file(rows)])
    if model:
        model.forget()
        settings |= model.settings
    with launch(stage, name, **settings) as system:
        if stage.options.warm:  # as in a running service, whose fixed prompt is cached
            other = shutil.copy(stage.file(200, "digits"), stage.new_folder() / "survey.csv")
            stage.model.play(*SYSTEMS[name].replies(CONVERSATION[0]))
            system.ask("What is the mean of q1?", other)
        for work in CONVERSATION:
            stage.model.play(*SYSTEMS[name].replies(work))
            answer = system.ask(work.question, next(files, None))
            seconds = answer.ended - answer.started
            print(f"{name}, {seconds:.1f} s: {answer.text[:200]!r}", file=sys.stderr)
            yield seconds, says(answer.text, expected(work, frame))
