"""Files from the upload page arrive as if whoever got its link had pressed a button."""

import json
from datetime import datetime

from bot.storage.inbox import Arrival
from bot.teams import endpoint
from bot.teams.activity import Activity
from cards.reply import Reply

KEPT = {"service_url", "sender", "recipient", "conversation", "locale", "local_timezone"}


def return_address(activity: Activity, reply: Reply) -> str:
    """That press, with the question that could not be answered for want of the file."""
    press = {"action": "ask", "question": reply.question, "epoch": reply.epoch, "isFromLink": True}
    kept = activity.model_dump(mode="json", by_alias=True, include=KEPT | {"local_timestamp"})
    more = {"id": "", "locale": reply.language, "replyToId": activity.parent, "value": press}
    return json.dumps(kept | more | {"channelData": {"team": {"id": activity.team}}})


def question_in(address: str) -> str:
    return Activity.model_validate_json(address).words


def arrival(address: str, upload: str, question: str) -> Arrival:
    raw = json.loads(address) | {"id": f"upload:{upload}"}
    raw["value"]["question"] = question
    if then := Activity.model_validate(raw).local_timestamp:
        raw["localTimestamp"] = datetime.now(then.tzinfo).isoformat()
    return endpoint.arrival(Activity.model_validate(raw), json.dumps(raw))
