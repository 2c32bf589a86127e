"""The Bot Connector: post and replace cards in a thread, and look a team up."""

from bot.teams.activity import Activity
from bot.teams.client import CONNECTOR, Client, address
from cards.elements import Json


async def post(client: Client, activity: Activity, card: Json) -> str | None:
    """Reply with a card, and return the reply's id."""
    # A button press is not itself a message in the thread; the card that it came from is.
    parent = (activity.press and activity.reply_to_id) or activity.id
    body = _message(activity, card) | {"replyToId": parent}
    sent = await client.call("POST", _address(activity, parent), CONNECTOR, body)
    return str(sent["id"]) if sent.get("id") else None


async def replace(client: Client, activity: Activity, posted: str, card: Json) -> None:
    body = _message(activity, card) | {"id": posted}
    await client.call("PUT", _address(activity, posted), CONNECTOR, body)


async def group_of_team(client: Client, activity: Activity) -> str:
    """The GUID by which Graph knows the team."""
    url = address(activity.service_url, "v3", "teams", activity.team)
    return str((await client.call("GET", url, CONNECTOR))["aadGroupId"])


def _address(activity: Activity, id: str) -> str:
    thread = activity.conversation.id
    return address(activity.service_url, "v3", "conversations", thread, "activities", id)


def _message(activity: Activity, card: Json) -> Json:
    # No text beside the card: Teams would split the message in two, and return no id.
    return {
        "type": "message",
        "from": {"id": activity.recipient.id, "name": activity.recipient.name},
        "conversation": {"id": activity.conversation.id},
        "attachments": [
            {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
        ],
    }
