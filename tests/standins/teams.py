"""Teams as its members use it: post, attach, press a button, and read the card that comes back."""

import base64
import copy
import itertools
import uuid
from urllib.parse import quote

from tests.standins.cloud import wait_for
from tests.standins.identity import APP_ID, TENANT

BOT = {"id": f"28:{APP_ID}", "name": "Sheetmate"}
MENTION = "<at>Sheetmate</at>"
SITE = "https://tenant.sharepoint.com/sites/Sales"
ONEDRIVE = "https://tenant-my.sharepoint.com/personal/member_a"
WORKING = ("Working on it…", "the tablets…", "計算しています…", "계산하고 있습니다…")

_ids = itertools.count(1_800_000_000_000)


class Card:
    def __init__(self, json, post=None):
        self.json, self.post = json, post

    def all(self, kind, within=None):
        node = self.json if within is None else within
        if not isinstance(node, dict | list):
            return []
        found = [node] if isinstance(node, dict) and node.get("type") == kind else []
        children = node.values() if isinstance(node, dict) else node
        return found + [each for child in children if child for each in self.all(kind, child)]

    @property
    def text(self):
        return "\n".join(run["text"] for run in self.all("TextRun")).replace("\u200b", "")

    @property
    def rows(self):
        return [[run["text"] for run in self.all("TextRun", row)] for row in self.all("TableRow")]

    @property
    def charts(self):
        return [base64.b64decode(image["url"].partition(",")[2]) for image in self.all("Image")]

    @property
    def buttons(self):
        return {button["title"]: button["data"] for button in self.all("Action.Submit")}

    @property
    def inputs(self):
        """As Teams would send them, untouched."""
        return {
            x["id"]: x.get("value", "") for x in self.all("Input.Toggle") + self.all("Input.Text")
        }

    @property
    def links(self):
        return {button["title"]: button["url"] for button in self.all("Action.OpenUrl")}


class Chat:
    """A personal chat, where the activity itself carries the files."""

    kind, locale = "personal", "en-GB"
    person = None
    """If set, the Entra id of whoever sends."""

    def __init__(self, cloud, bot):
        self.cloud, self.bot = cloud, bot
        self.id = f"a:{uuid.uuid4().hex}"
        self.channel_data = {"tenant": {"id": TENANT}}
        origin = cloud.url if bot.playground else "https://smba.trafficmanager.net"
        self.service_url = f"{origin}/emea/"

    def ask(self, text, files=None, **options):
        return self.reply_to(self.say(text, files, **options))

    def say(self, text, files=None, **options):
        activity = self.compose(text, files, **options)
        assert self.send(activity).status_code == 200
        return activity

    def press(self, card, title, sender="Member B", **inputs):
        activity = self._activity(sender) | {"id": f"f:{uuid.uuid4()}"}
        activity |= {"value": card.buttons[title] | inputs, "replyToId": f"press-{next(_ids)}"}
        assert self.send(activity).status_code == 200
        return self.reply_to({"id": activity["replyToId"]})

    def click(self, card, value, sender="Member A"):
        """A press as Teams sends it, on a card that may then be replaced."""
        activity = self._activity(sender) | {"id": f"f:{uuid.uuid4()}", "value": value}
        assert self.send(activity | {"replyToId": card.post.id}).status_code == 200

    def decide(self, card, title, sender="Member A", **inputs):
        """What then takes the card's place."""
        versions = len(card.post.cards)
        self.click(card, card.buttons[title] | inputs, sender)
        wait_for(lambda: len(card.post.cards) > versions + 1)
        return Card(card.post.cards[-1], card.post)

    def event(self, **fields):
        return self.send(self._activity("Member A") | fields)

    def send(self, activity):
        signed = {"Authorization": self.cloud.identity.sign(activity["serviceUrl"])}
        return self.bot.post(json=activity, headers={} if self.bot.playground else signed)

    def posts(self, activity=None):
        posts = self.cloud.connector.posts_in(self.id)
        return [post for post in posts if not activity or post.parent == activity["id"]]

    def reply_to(self, activity, seconds=30):
        def final():
            cards = [Card(post.cards[-1], post) for post in self.posts(activity)]
            return next((card for card in cards if not card.text.endswith(WORKING)), None)

        return wait_for(final, seconds)

    def compose(self, text, files=None, signed=True, sender="Member A"):
        site = f"{self.cloud.url}/personal/a" if self.bot.playground else ONEDRIVE
        attachments = [
            {
                "contentType": "application/vnd.microsoft.teams.file.download.info",
                "name": name,
                "content": {"downloadUrl": self.cloud.graph.download_url(site, content, signed)},
            }
            for name, content in (files or {}).items()
        ]
        return self._activity(sender, text, attachments)

    def _activity(self, sender, text=None, attachments=()):
        person = self.person or f"user-{sender[-1]}"
        activity = {
            "type": "message",
            "id": str(next(_ids)),
            "channelId": "msteams",
            "serviceUrl": self.service_url,
            "localTimestamp": "2026-12-01T23:30:00.123-08:00",
            "from": {"id": f"29:{self.person or sender}", "name": sender, "aadObjectId": person},
            "recipient": BOT,
            "conversation": {"id": self.id, "conversationType": self.kind, "tenantId": TENANT},
            "channelData": self.channel_data,
            "entities": [{"type": "clientInfo", "locale": self.locale}],
        }
        if text is not None:
            html = {"contentType": "text/html", "content": f"<p>{text}</p>"}
            activity |= {"text": text, "attachments": [*attachments, html]}
        return activity


class GroupChat(Chat):
    """Only Graph knows of its files, which lie in the sender's OneDrive."""

    kind = "groupChat"

    def __init__(self, cloud, bot):
        super().__init__(cloud, bot)
        self.id = f"19:{uuid.uuid4().hex}@thread.v2"
        self.folder_url, self._items = f"{ONEDRIVE}/Documents", "/drives/b!own/items/root"
        drive = {"id": "b!own", "webUrl": self.folder_url}
        cloud.graph.resources["/users/user-A/drive"] = drive

    def compose(self, text, files=None, sender="Member A", mention=True, links=None):
        """`files` are uploaded to the folder; `links` are addresses that the client wrote."""
        activity = self._activity(sender, f"{MENTION} {text}" if mention else text)
        if mention:
            activity["entities"].append({"type": "mention", "text": MENTION, "mentioned": BOT})
        uploaded = {name: self.upload(name, content) for name, content in (files or {}).items()}
        references = [
            {"id": uuid.uuid4().hex, "contentType": "reference", "name": name, "contentUrl": url}
            for name, url in (uploaded | (links or {})).items()
        ]
        self.cloud.graph.resources[self._message_path(activity)] = {
            "id": activity["id"],
            "from": {"application": None, "user": {"id": activity["from"]["aadObjectId"]}},
            "attachments": [each | {"content": None} for each in references],
        }
        return activity

    def upload(self, name, content, **changes):
        site = f"{self.cloud.url}/sites/Sales" if self.bot.playground else SITE
        self.cloud.graph.resources[f"{self._items}:/{name}"] = {
            "name": name,
            "size": len(content),
            "file": {"mimeType": "application/vnd.ms-excel"},
            "@microsoft.graph.downloadUrl": self.cloud.graph.download_url(site, content),
        } | changes
        return f"{self.folder_url}/{name}"

    def _message_path(self, activity):
        return f"/chats/{self.id}/messages/{activity['id']}"


class Thread(GroupChat):
    """A thread in a channel of its own. The first thing said is its first post."""

    kind = "channel"

    def __init__(self, cloud, bot, membership="standard", group=None):
        super().__init__(cloud, bot)
        team, folder, group = uuid.uuid4().hex, uuid.uuid4().hex, group or uuid.uuid4().hex
        channel, self._root = f"19:{uuid.uuid4().hex}@thread.tacv2", None
        self.id = channel
        self.channel_data |= {"team": {"id": f"19:{team}@thread.tacv2"}, "channel": {"id": channel}}
        cloud.connector.teams[f"19:{team}@thread.tacv2"] = group
        self.group = group
        self._channel = f"/teams/{group}/channels/{channel}"
        self.folder_url = f"{SITE}/Shared Documents/Forecasts"
        drive = "b!site"
        if membership != "standard":  # it has a site of its own
            self.folder_url, drive = f"{SITE}-Board/Shared Documents/Board", "b!board"
            self.channel_data["channel"]["type"] = membership
        self._items = f"/drives/{drive}/items/{folder}"
        cloud.graph.resources[f"{self._channel}/filesFolder"] = {
            "id": folder,
            "webUrl": quote(self.folder_url, safe=":/"),
            "parentReference": {"driveId": drive},
        }

    def rename(self, name):
        """The channel's folder keeps its id, and takes the new name."""
        self.folder_url = f"{self.folder_url.rpartition('/')[0]}/{name}"
        folder = self.cloud.graph.resources[f"{self._channel}/filesFolder"]
        folder["webUrl"] = quote(self.folder_url, safe=":/")

    def sibling(self):
        """Another thread of the same channel."""
        other = copy.copy(self)
        other.id, other._root = self.id.partition(";")[0], None
        return other

    def _message_path(self, activity):
        if self._root is None:
            self._root = activity["id"]
            self.id = activity["conversation"]["id"] = f"{self.id};messageid={self._root}"
            return f"{self._channel}/messages/{self._root}"
        return f"{self._channel}/messages/{self._root}/replies/{activity['id']}"
