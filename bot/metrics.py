"""What turns cost, for Prometheus and for the log. No label comes from a user."""

import logging

from prometheus_client import Counter, Gauge, Histogram

from analysis.meter import Meter

log = logging.getLogger(__name__)

SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300)

TURNS = Counter("sheetmate_turns", "Messages handled", ["outcome"])
STAGES = Histogram("sheetmate_stage_seconds", "Time in each stage", ["stage"], buckets=SECONDS)
TOKENS = Counter("sheetmate_tokens", "The model's tokens", ["kind"])
STOPS = Counter("sheetmate_sandbox_kills", "Sandboxes that gave no result", ["reason"])
FEEDBACK = Counter("sheetmate_feedback", "Ratings", ["reaction"])
DEPTH = Gauge("sheetmate_queue_depth", "Messages without a reply, on all replicas")
OLDEST = Gauge("sheetmate_queue_oldest_seconds", "How long the oldest of them has waited")
REPLICAS = Gauge("sheetmate_replicas", "Replicas that are taken to be alive")


def observe(meter: Meter) -> None:
    for name, seconds in meter.seconds.items():
        STAGES.labels(name).observe(seconds)
    for kind, count in meter.tokens.items():
        TOKENS.labels(kind).inc(count)
    for reason, count in meter.stops.items():
        STOPS.labels(reason).inc(count)


def end_turn(meter: Meter, outcome: str) -> None:
    observe(meter)
    TURNS.labels(outcome).inc()
    ms = {name: round(seconds * 1000) for name, seconds in meter.seconds.items()}
    log.info("Turn ended", extra={"facts": {"outcome": outcome, "ms": ms, "tokens": meter.tokens}})
