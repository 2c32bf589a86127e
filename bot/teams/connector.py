"""The Bot Connector: post and replace cards in a thread, and look a team up."""

from bot.teams.activity import Activity
from bot.teams.client import CONNECTOR, Client, Refused, address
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


async def post(client: Client, activity: Activity, body: Json) -> str:
    """Returns the new message's id."""
    parents = [activity.parent] if activity.parent else []
    body = body | _envelope(activity) | ({"replyToId": activity.parent} if parents else {})
    url = _address(activity, *parents)
    return str((await client.call("POST", url, CONNECTOR, body, place=activity.place_key))["id"])


async def replace(client: Client, activity: Activity, posted: str, body: Json) -> None:
    body = body | _envelope(activity) | {"id": posted}
    # After a 500 nobody knows whether the card has changed, and repeating this does no harm.
    await client.call("PUT", _address(activity, posted), CONNECTOR, body, [500], activity.place_key)


async def group_of_team(client: Client, activity: Activity) -> str:
    """The GUID by which Graph knows the team."""
    if known := activity.team_group or client.groups.get(activity.team):
        return known
    url = address(activity.service_url, "v3", "teams", activity.team)
    match await client.call("GET", url, CONNECTOR, also=[500]):
        case {"aadGroupId": str(group)} if group:
            return client.groups.setdefault(activity.team, group)
    raise Refused(0)


def _address(activity: Activity, *ids: str) -> str:
    return address(activity.service_url, "v3", "conversations", activity.place, "activities", *ids)


def _envelope(activity: Activity) -> Json:
    bot = activity.recipient
    return {"from": {"id": bot.id, "name": bot.name}, "conversation": {"id": activity.place}}
