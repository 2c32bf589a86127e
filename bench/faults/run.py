"""One run, from starting the bots to the verdict."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

from bench.faults import talk
from bench.faults.fleet import Replica
from bench.faults.judge import delivered, judge
from bench.faults.mishaps import Crashes, failing_requests
from bench.faults.sending import Sender
from tests.standins.program import PUBLIC_URL

QUIET_SECONDS = 2


@dataclass(frozen=True)
class Result:
    found: dict
    """The cases of each kind."""
    injected: Counter
    cpu_per_turn: float
    longest_wait: float


def run(plan, cloud, folder, postgres=None, objects=None, cold=True):
    """Replicas need both servers. Unless `cold`, sandboxes are neither killed nor measured."""
    settings, injected = _settings(plan, folder, postgres, objects), []
    replicas = [Replica(cloud, folder / f"bot-{n}", cold, settings) for n in range(plan.replicas)]
    conversations = talk.conversations(plan, cloud)
    sender = Sender(plan, cloud, replicas, injected.append)
    crashes = Crashes(plan, cloud.model, replicas, postgres, injected.append)
    cloud.model.rule = talk.model_rule(plan)
    cloud.mishap = failing_requests(plan, injected.append)

    def hold(conversation):
        # Restarts are slow. Without this, the questions could run out before the crashes.
        while crashes.is_behind() and not sender.cancelled.wait(0.05):
            pass
        sender.hold(conversation)

    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPoolExecutor(plan.at_once))
        stack.callback(sender.cancelled.set)
        for replica in replicas:
            stack.callback(replica.kill)
            replica.start()
        held = [pool.submit(hold, each) for each in conversations]
        while not all(each.done() for each in held):
            crashes.attend()
            time.sleep(0.02)
        for each in held:
            each.result()
        # A second answer would come late: after a takeover, or from a resend.
        time.sleep(max(0, crashes.last + plan.takeover_seconds - time.monotonic()) + QUIET_SECONDS)
        crashes.stop_all()
    injected += ["crashes that were planned, but not reached"] * crashes.left

    questions = [question for each in conversations for question, _ in each]
    posts = [x for each in conversations for x in cloud.connector.posts_in(each[0][0].conversation)]
    found = judge(questions, posts, cloud.model.requests, cloud.connector.throttled)
    found["requests that a service would reject"] = list(cloud.violations)
    found["bots that ended badly"] = crashes.bad_ends
    cpu = sum(each.cpu_seconds for each in replicas) / plan.questions
    return Result(found, Counter(injected), cpu, max(_waits(cloud, sender.first_sent), default=0))


def _settings(plan, folder, postgres, objects):
    settings = {
        "SHEETMATE_PUBLIC_URL": PUBLIC_URL,
        "SHEETMATE_TAKEOVER_SECONDS": str(plan.takeover_seconds),
        # No cap may refuse a question, or shorten a history.
        "SHEETMATE_MAX_TURNS": str(plan.questions + 1),
        "SHEETMATE_MESSAGES_PER_MINUTE": str(plan.questions * 10),
        "SHEETMATE_MESSAGES_WAITING": str(plan.questions * 10),
        "SHEETMATE_CONTEXT_TOKENS": "1000000",
    }
    if plan.replicas == 1:
        return settings | {"SHEETMATE_DATA_DIR": str(folder / "data")}
    return settings | {"SHEETMATE_DATABASE_URL": postgres.new_database()} | objects.new_container()


def _waits(cloud, first_sent):
    for question, sent in first_sent.items():
        posts = cloud.connector.posts_in(question.conversation)
        if at := delivered(post for post in posts if post.parent == question.id):
            yield at - sent
