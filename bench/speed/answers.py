"""One question to every system in turn: a first answer, or a follow-up."""

from collections import defaultdict
from statistics import mean, median

from bench.speed.files import sales
from bench.speed.report import goal, goals, markdown
from bench.speed.systems import IN_PROCESS, PEERS, SYSTEMS, best, ours, running, timed
from bench.speed.work import CHART, TABLE

METHOD = """Medians in ms, without the model's delay. CPU is the mean for a system's whole process
tree, with the work behind that delay and after the answer. Results and chart sizes are checked
equal. PandasAI groups in SQL, as it must; AutoGen has its local executor in place of Docker."""


def first(stage):
    """From a large CSV file to the first answer."""

    def judge(figures):
        for title, base in best(figures, PEERS):
            yield f"the fastest peer, {title}", base, 0.5

    return compare(stage, TABLE, stage.options.rows[-1:], judge, is_first=True)


def chart(stage):
    """A follow-up with a chart: the wait after the model's reply."""

    def judge(figures):
        for title, base in best(figures, IN_PROCESS):
            yield f"the fastest in-process peer, {title}", base, 0.8
        for title, base in best(figures, ["autogen"]):
            yield title, base, 0.1

    return compare(stage, CHART, stage.options.rows, judge)


def table(stage):
    """A follow-up with a table: the wait after the model's reply."""

    def judge(figures):
        for _, base in best(figures, ["pandas"]):
            yield "bare pandas + 15 ms", base + 15, 1

    return compare(stage, TABLE, stage.options.rows, judge)


def compare(stage, work, sizes, judge, is_first=False):
    details, verdicts = [], []
    with running(stage) as systems:
        for rows in sizes:
            figures = {}
            for name, timings in rounds(stage, systems, work, rows, is_first).items():
                whole = median(x.whole for x in timings)
                wait = median(x.after_reply for x in timings)
                used = mean(x.cpu for x in timings), max(len(x.calls) for x in timings)
                details.append([SYSTEMS[name].title, rows, whole, wait, *used])
                figures[name] = whole if is_first else wait
            verdicts += [
                goal(f"{title}, {rows:,} rows, ms", figure, *aim)
                for title, figure in ours(figures)
                for aim in judge(figures)
            ]
    yield goals(verdicts)
    yield markdown(["System", "Rows", "Whole wait", "After the reply", "CPU", "Calls"], details)
    yield METHOD


def rounds(stage, systems, work, rows, is_first):
    file, frame, timings = stage.file(rows), sales(rows), defaultdict(list)
    order, again = list(systems.items()), file if is_first else None
    for name, system in order:  # to warm it, and to give a follow-up its conversation
        timed(stage, name, system, work, frame, file)
    for _ in range(stage.options.rounds):
        for name, system in order:
            timings[name].append(timed(stage, name, system, work, frame, again))
        order.append(order.pop(0))
    return timings
