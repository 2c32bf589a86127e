"""The parts of a Teams message activity that Sheetmate reads, taken from its raw JSON.

botbuilder's own models lose the fields of entities, and its mention remover eats words.
"""

import html
import re
from datetime import UTC, date, datetime
from typing import Any, Literal

from pydantic import AliasPath, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from bot.conversation.clock import zone_name
from bot.conversation.message import Attachment, Message
from bot.storage.conversations import digest


class Wire(BaseModel):
    """Microsoft's JSON: camelCase, where null means the same as absent."""

    model_config = ConfigDict(alias_generator=to_camel, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _read(cls, data: Any) -> Any:
        return _without_nulls(data)


def _without_nulls(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    return {key: _without_nulls(value) for key, value in data.items() if value is not None}


def at(*path: str) -> Any:
    """A text field that lies deeper in the JSON, and is empty if it is not there."""
    return Field("", validation_alias=AliasPath(*path))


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
    mentioned: str = at("mentioned", "id")


class Enclosure(Wire):
    content_type: str = ""
    name: str = ""
    download_url: str = at("content", "downloadUrl")


class Press(Wire):
    """What our cards' buttons send back."""

    action: Literal["ask"]
    question: str = ""
    epoch: int | None = None


class Activity(Wire):
    id: str
    service_url: str
    sender: Account = Field(alias="from")
    recipient: Account
    conversation: Thread
    local_timestamp: datetime | None = None
    local_timezone: str = ""
    reply_to_id: str = ""
    text: str = ""
    value: Any = None
    entities: list[Entity] = []
    attachments: list[Enclosure] = []
    team: str = at("channelData", "team", "id")
    team_group: str = at("channelData", "team", "aadGroupId")

    @property
    def conversation_key(self) -> str:
        return f"teams:{self.conversation.id}"

    @property
    def key(self) -> str:
        return digest(self.conversation_key, self.id)

    @property
    def press(self) -> Press | None:
        try:
            return Press.model_validate(self.value)
        except ValidationError:
            return None

    @property
    def is_for_bot(self) -> bool:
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
        )

    def _day(self) -> date:
        return (self.local_timestamp or datetime.now(UTC)).date()

    def _bot_mentions(self) -> list[Entity]:
        return [e for e in self.entities if (e.type, e.mentioned) == ("mention", self.recipient.id)]
