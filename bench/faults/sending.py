"""Teams' side of a run: send each activity until it is acknowledged, and some again after that."""

import threading
import time

import requests

from bench.faults.judge import is_final

LATEST_RESEND = 3  # seconds


class Sender:
    def __init__(self, plan, cloud, replicas, note):
        self.first_sent = {}
        """When, by question."""
        self.cancelled = threading.Event()
        self._plan, self._cloud, self._replicas, self._note = plan, cloud, replicas, note

    def hold(self, conversation):
        """No question waits for an answer. Only the end does, so that the load stays level."""
        dice, again = self._plan.dice(f"sending {conversation[0][0].ticket}"), []
        for question, activity in conversation:
            self.first_sent[question] = time.monotonic()
            if not self._send(activity, f"{question.ticket} first"):
                break
            if dice.random() < self._plan.resends:
                delay = dice.uniform(0, LATEST_RESEND)
                again.append(threading.Timer(delay, self._resend, [question, activity]))
                again[-1].start()
        self._wait([question for question, _ in conversation])
        for timer in again:
            timer.join()

    def _resend(self, question, activity):
        self._note("Teams: resend, acknowledged")
        self._send(activity, f"{question.ticket} again")

    def _send(self, activity, purpose):
        dice, deadline = self._plan.dice(purpose), time.monotonic() + self._plan.patience
        is_first = True
        while time.monotonic() < deadline and not self.cancelled.wait(0 if is_first else 0.5):
            if bots := [bot for each in self._replicas if (bot := each.serving)]:
                if not is_first:
                    self._note("Teams: resend, unacknowledged")
                if self._is_acknowledged(dice.choice(bots), activity):
                    return True
            is_first = False
        return False

    def _is_acknowledged(self, bot, activity):
        signed = {"Authorization": self._cloud.identity.sign(activity["serviceUrl"])}
        try:
            return bot.post(json=activity, headers=signed).ok
        except requests.RequestException:
            return False

    def _wait(self, questions):
        due, seen, since = {each.id for each in questions}, 0, time.monotonic()
        while due and time.monotonic() < since + self._plan.patience:
            if self.cancelled.wait(0.1):
                return
            posts = self._cloud.connector.posts_in(questions[0].conversation)
            if (versions := sum(len(post.cards) for post in posts)) > seen:
                seen, since = versions, time.monotonic()
                due -= {x.parent for x in posts if x.parent in due and is_final(x.cards[-1])}
