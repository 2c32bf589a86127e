"""What a run can be told. Each field is an option of the command."""

import random
from dataclasses import dataclass, field


def _option(default, meaning):
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True)
class Plan:
    seed: int = _option(1, "it fixes the questions and the faults, but not how they interleave")
    replicas: int = _option(1, "one uses SQLite; more use PostgreSQL and an object store")
    questions: int = _option(2000, "in all")
    conversations: int = _option(200, "personal chats, group chats and channel threads")
    at_once: int = _option(20, "conversations that are under way together")
    charts: float = _option(0.1, "the share of questions that ask for a chart")
    model_seconds: float = _option(0.2, "the model's mean delay")
    kills: int = _option(6, "times that a bot gets SIGKILL, and is started again")
    stops: int = _option(3, "times that a bot gets SIGTERM, and is started again")
    sandbox_kills: int = _option(6, "times that all of a bot's sandbox processes get SIGKILL")
    database_restarts: int = _option(2, "of PostgreSQL, if it is used")
    down_seconds: float = _option(5.0, "the longest that a bot or the database is left down")
    resends: float = _option(0.05, "the share of acknowledged activities that are sent again")
    model_faults: float = _option(0.03, "the share of requests to the model that fail")
    graph_faults: float = _option(0.03, "the same for Graph and SharePoint")
    connector_faults: float = _option(0.03, "the same for the Bot Connector")
    takeover_seconds: int = _option(20, "the bots' SHEETMATE_TAKEOVER_SECONDS")
    patience: float = _option(180.0, "seconds without a card before a conversation is given up")

    def dice(self, purpose):
        """Each purpose has its own, so that no thread's draws shift another's."""
        return random.Random(f"{self.seed} {purpose}")
