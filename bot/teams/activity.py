"""The parts of a Teams activity that Sheetmate reads, taken from its raw JSON.

botbuilder's own models lose the fields of entities, and its mention remover eats words.
"""

import html
import re
from datetime import UTC, date, datetime
from typing import Any, Literal

from pydantic import AliasPath, Field, Json

from bot.conversation.clock import zone_name
from bot.conversation.message import Attachment, Decision, Message
from bot.storage.conversations import digest
from bot.teams.wire import Wire, at, valid
from cards.wording import language_of


class Account(Wire):
    id: str
    name: str = ""
    aad_object_id: str = ""


class Thread(Wire):
    id: str
    conversation_type: str = "personal"


class Entity(Wire):
    type: str = ""
    text: str = ""
    locale: str = ""
    mentioned: str = at("mentioned", "id")


class Enclosure(Wire):
    content_type: str = ""
    name: str = ""
    download_url: str = at("content", "downloadUrl")


class Press(Wire):
    """What our cards' buttons send back."""

    action: Literal["ask"] | Decision
    question: str = ""
    about: str = ""
    epoch: int | None = None


class Rating(Wire):
    """What Teams' feedback buttons send."""

    reaction: Literal["like", "dislike"] = Field(
        validation_alias=AliasPath("actionValue", "reaction")
    )
    form: Json[dict[str, Any]] = Field({}, validation_alias=AliasPath("actionValue", "feedback"))

    @property
    def comment(self) -> str:
        return str(self.form.get("feedbackText") or "")


class Activity(Wire):
    type: str = "message"
    name: str = ""
    action: str = ""
    id: str
    service_url: str
    sender: Account = Field(alias="from")
    recipient: Account
    conversation: Thread
    local_timestamp: datetime | None = None
    local_timezone: str = ""
    locale: str = ""
    members_added: list[Account] = []
    selected_channel: str = at("channelData", "settings", "selectedChannel", "id")
    reply_to_id: str = ""
    text: str = ""
    value: Any = None
    entities: list[Entity] = []
    attachments: list[Enclosure] = []
    team: str = at("channelData", "team", "id")
    team_group: str = at("channelData", "team", "aadGroupId")

    @property
    def conversation_key(self) -> str:
        return f"teams:{self.place}"

    @property
    def place(self) -> str:
        """Where a reply goes. Whoever adds the bot to a team picks a channel for it."""
        return (self.is_install and self.selected_channel) or self.conversation.id

    @property
    def parent(self) -> str:
        """What a reply answers. A press is no message in the thread; its card is."""
        return "" if self.is_install else (self.press and self.reply_to_id) or self.id

    @property
    def key(self) -> str:
        # An install brings two activities, which are to get one greeting.
        return digest(self.conversation_key, "install" if self.is_install else self.id)

    @property
    def language(self) -> str:
        locales = [
            self.locale,
            *(each.locale for each in self.entities if each.type == "clientInfo"),
        ]
        return language_of(next(filter(None, locales), ""))

    @property
    def is_install(self) -> bool:
        if self.type == "conversationUpdate":
            return any(each.id == self.recipient.id for each in self.members_added)
        return (self.type, self.action) == ("installationUpdate", "add")

    @property
    def rating(self) -> Rating | None:
        is_feedback = (self.type, self.name) == ("invoke", "message/submitAction")
        return valid(Rating, self.value) if is_feedback and self.reply_to_id else None

    @property
    def decision(self) -> Decision | None:
        return self.press.action if self.press and self.press.action != "ask" else None

    @property
    def press(self) -> Press | None:
        return valid(Press, self.value) if self.value and self.type == "message" else None

    @property
    def is_for_bot(self) -> bool:
        if self.type != "message":
            return self.is_install or self.rating is not None
        if self.value and not self.text:
            return self.press is not None
        return self.conversation.conversation_type == "personal" or bool(self._bot_mentions())

    @property
    def words(self) -> str:
        """What the person said to the bot, by typing or by pressing a button."""
        if press := self.press:
            return press.question.strip()
        text = self.text
        for mention in self._bot_mentions():
            text = text.replace(mention.text, "")
        text = re.sub(r"</?at\b[^>]*>", "", text)
        # Only whole entities: html.unescape would also turn "R&notes" into "R¬es".
        text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
        return text.replace("\u00a0", " ").strip().lstrip(",:").lstrip()

    def message(self, attachments: list[Attachment]) -> Message:
        return Message(
            id=self.key,
            conversation=self.conversation_key,
            sender=self.sender.name,
            day=self._day(),
            text=self.words,
            attachments=tuple(attachments),
            epoch=self.press.epoch if self.press else None,
            zone=zone_name(self.local_timezone, self.local_timestamp),
            language=self.language,
            member=self.sender.id,
            decision=self.decision,
            about=self.press.about if self.press else "",
        )

    def _day(self) -> date:
        return (self.local_timestamp or datetime.now(UTC)).date()

    def _bot_mentions(self) -> list[Entity]:
        return [e for e in self.entities if (e.type, e.mentioned) == ("mention", self.recipient.id)]
