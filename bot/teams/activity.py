"""The parts of a Teams activity that Sheetmate reads, taken from its raw JSON.

botbuilder's own models lose the fields of entities, and its mention remover eats words.
"""

import html
import re
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, field_validator

from bot.conversation.clock import zone_name
from bot.conversation.message import Attachment, Decision, Message
from bot.storage.conversations import digest
from bot.teams.parts import Account, Enclosure, Entity, Press, Rating, Thread
from bot.teams.wire import Id, Wire, at, valid
from cards.wording import language_of

YEARS = range(1970, 2200)  # pandas counts nanoseconds up to 2262


class Activity(Wire):
    type: str = "message"
    name: str = ""
    action: str = ""
    id: Id
    service_url: str
    sender: Account = Field(alias="from")
    recipient: Account
    conversation: Thread
    local_timestamp: datetime | None = None
    local_timezone: str = ""
    locale: str = ""
    members_added: list[Account] = []
    members_removed: list[Account] = []
    event: str = at("channelData", "eventType")
    channel_type: str = at("channelData", "channel", "type")
    selected_channel: Id = at("channelData", "settings", "selectedChannel", "id")
    reply_to_id: Id = ""
    text: str = ""
    value: Any = None
    entities: list[Entity] = []
    attachments: list[Enclosure] = []
    team: Id = at("channelData", "team", "id")
    team_group: Id = at("channelData", "team", "aadGroupId")

    @field_validator("local_timestamp", mode="wrap")
    @classmethod
    def _if_credible(cls, sent: Any, parse: ValidatorFunctionWrapHandler) -> datetime | None:
        """A client's broken clock does not cost it its message."""
        with suppress(ValidationError):
            moment: datetime | None = parse(sent)
            return moment if moment and moment.year in YEARS else None
        return None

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

    @cached_property
    def key(self) -> str:
        return digest(self.conversation_key, self.id)

    @cached_property
    def place_key(self) -> str:
        """The channel or chat, whichever thread it is."""
        thread = self.conversation.model_copy(update={"id": self.place})
        return f"teams:{thread.split()[0]}"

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
    def is_removal(self) -> bool:
        if self.type == "conversationUpdate":
            return any(each.id == self.recipient.id for each in self.members_removed)
        return (self.type, self.action) == ("installationUpdate", "remove")

    @property
    def team_left(self) -> str:
        """For a removal. The app leaves a private or shared channel by itself."""
        is_apart = self.channel_type in ("private", "shared")
        return "" if is_apart or self.event == "channelMemberRemoved" else self.team

    @cached_property
    def rating(self) -> Rating | None:
        is_feedback = (self.type, self.name) == ("invoke", "message/submitAction")
        return valid(Rating, self.value) if is_feedback and self.reply_to_id else None

    @property
    def decision(self) -> Decision | None:
        return self.press.action if self.press and self.press.action != "ask" else None

    @cached_property
    def press(self) -> Press | None:
        return valid(Press, self.value) if self.value and self.type == "message" else None

    @property
    def is_for_bot(self) -> bool:
        if self.type != "message":
            return self.is_install or self.is_removal or self.rating is not None
        if self.value and not self.text:
            return self.press is not None
        return self.conversation.conversation_type == "personal" or bool(self._bot_mentions())

    @cached_property
    def words(self) -> str:
        """What the person said to the bot, by typing or by pressing a button."""
        if press := self.press:
            return press.question.strip()
        text = self.text
        for mention in dict.fromkeys(each.text for each in self._bot_mentions()):
            text = text.replace(mention, "")
        text = re.sub(r"</?at\b[^<>]*>", "", text)
        # Only whole entities: html.unescape would also turn "R&notes" into "R¬es".
        text = re.sub(r"&#?\w{1,32};", lambda entity: html.unescape(entity[0]), text)
        return text.replace("\u00a0", " ").strip().lstrip(",:").lstrip()

    def message(self, attachments: list[Attachment]) -> Message:
        press = self.press or Press(action="ask")
        return Message(
            id=self.key,
            conversation=self.conversation_key,
            sender=self.sender.name,
            day=self._day(),
            text=self.words,
            attachments=tuple(attachments),
            epoch=press.epoch,
            zone=zone_name(self.local_timezone, self.local_timestamp),
            language=self.language,
            member=self.sender.id,
            decision=self.decision,
            about=press.about,
            act=press.act,
            ticks={name: value.lower() == "true" for name, value in press.inputs("tick").items()},
            boxes=press.inputs("box"),
            is_from_link=press.is_from_link,
            place=self.place_key,
            team=self.team,
        )

    def _day(self) -> date:
        return (self.local_timestamp or datetime.now(UTC)).date()

    def _bot_mentions(self) -> list[Entity]:
        return [e for e in self.entities if (e.type, e.mentioned) == ("mention", self.recipient.id)]
