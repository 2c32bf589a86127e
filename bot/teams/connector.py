"""The Bot Connector: post and replace cards in a thread, and look a team up."""

from bot.teams.activity import Activity
from bot.teams.client import CONNECTOR, Client, address
from cards.elements import Json

AI_LABEL = {
    "type": "https://schema.org/Message",
    "@type": "Message",
    "@context": "https://schema.org",
    "additionalType": ["AIGeneratedContent"],
}


def message(card: Json, *, by_model: bool = False) -> Json:
    # No text beside the card: Teams would split the message in two, and return no id.
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    labels = {"entities": [AI_LABEL], "channelData": {"feedbackLoop": {"type": "default"}}}
    return {"type": "message", "attachments": [attachment]} | (labels if by_model else {})


async def post(client: Client, activity: Activity, body: Json) -> str | None:
    """Returns the new message's id."""
    parents = [activity.parent] if activity.parent else []
    body = body | _envelope(activity) | ({"replyToId": activity.parent} if parents else {})
    sent = await client.call("POST", _address(activity, *parents), CONNECTOR, body)
    return str(sent["id"]) if sent.get("id") else None


async def replace(client: Client, activity: Activity, posted: str, body: Json) -> None:
    body = body | _envelope(activity) | {"id": posted}
    await client.call("PUT", _address(activity, posted), CONNECTOR, body)


async def group_of_team(client: Client, activity: Activity) -> str:
    """The GUID by which Graph knows the team."""
    url = address(activity.service_url, "v3", "teams", activity.team)
    return str((await client.call("GET", url, CONNECTOR))["aadGroupId"])


def _address(activity: Activity, *ids: str) -> str:
    return address(activity.service_url, "v3", "conversations", activity.place, "activities", *ids)


def _envelope(activity: Activity) -> Json:
    bot = activity.recipient
    return {"from": {"id": bot.id, "name": bot.name}, "conversation": {"id": activity.place}}
