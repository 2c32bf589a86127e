"""The faults: requests that fail by chance, and processes that end at planned moments."""

import re
import time

from tests.standins.cloud import Fault

# A status, 0 for a dropped connection, and whether the request takes effect first.
FAILURES = [
    (429, False),
    (500, False),
    (502, False),
    (503, False),
    (0, False),
    (0, True),
    (502, True),
]


def failing_requests(plan, note):
    """For `cloud.mishap`."""
    services = [
        ("model", r"/chat/completions$", plan.model_faults),
        ("Graph", r" graph\.microsoft\.com|\.sharepoint\.com/", plan.graph_faults),
        ("Connector", r" smba\.", plan.connector_faults),
    ]
    dice = {name: plan.dice(name) for name, *_ in services}

    def mishap(line):
        for name, pattern, share in services:
            if re.search(pattern, line) and dice[name].random() < share:
                status, applied = dice[name].choice(FAILURES)
                note(f"{name}: {'applied, reply lost' if applied else status or 'dropped'}")
                headers = {"Retry-After": "1"} if status == 429 else {}
                return Fault(pattern, status, 1, headers, applied)
        return None

    return mishap


class Crashes:
    """One at a time. Each is due at a count of model requests, so it meets work in hand."""

    def __init__(self, plan, model, replicas, postgres, note):
        self.last = 0
        """When the latest was over."""
        self.bad_ends = []
        self._replicas, self._postgres, self._note = replicas, postgres, note
        self._requests = model.requests
        dice = plan.dice("crashes")
        kinds = [self._kill] * plan.kills + [self._stop] * plan.stops
        kinds += [self._kill_sandboxes] * plan.sandbox_kills
        kinds += [self._restart_database] * (plan.database_restarts if postgres else 0)
        dice.shuffle(kinds)
        moments = sorted(dice.uniform(0.05, 0.8) * plan.questions for _ in kinds)
        self._due = [
            (moment, kind, dice.choice(replicas), dice.uniform(0, plan.down_seconds))
            for moment, kind in zip(moments, kinds, strict=True)
        ]

    @property
    def left(self):
        return len(self._due)

    def is_behind(self):
        """Whether the next is due."""
        return any(len(self._requests) >= moment for moment, *_ in self._due[:1])

    def attend(self):
        for replica in self._replicas:
            if replica.has_ended:
                self.bad_ends.append(f"{replica.bot.folder} ended unasked")
                replica.kill()
                replica.start()
                self.last = time.monotonic()
        if self.is_behind():
            _, crash, replica, seconds = self._due.pop(0)
            crash(replica, seconds)
            self.last = time.monotonic()

    def stop_all(self):
        for replica in self._replicas:
            self._stop_one(replica)

    def _stop_one(self, replica):
        if not replica.stop():
            self.bad_ends.append(f"{replica.bot.folder} did not stop cleanly")

    def _kill(self, replica, seconds):
        self._note("bot: SIGKILL")
        replica.kill()
        time.sleep(seconds)
        replica.start()

    def _stop(self, replica, seconds):
        self._note("bot: SIGTERM")
        self._stop_one(replica)
        time.sleep(seconds)
        replica.start()

    def _kill_sandboxes(self, replica, _):
        if replica.kill_sandboxes():
            self._note("sandboxes: SIGKILL")

    def _restart_database(self, _, seconds):
        self._note("PostgreSQL: restart")
        self._postgres.stop()
        try:
            time.sleep(seconds)
        finally:
            self._postgres.start()
