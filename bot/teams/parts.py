"""The smaller parts of an activity."""

from contextlib import suppress
from typing import Any, Literal

from pydantic import AliasPath, ConfigDict, Field, field_validator
from pydantic_core import from_json

from bot.conversation.message import Decision
from bot.teams.wire import Id, Wire, at, checked_id
from cards.reply import ActKind

LONGEST_NAME = 256
THREAD = ";messageid="


class Account(Wire):
    id: Id
    name: str = ""
    aad_object_id: Id = ""

    @field_validator("name")
    @classmethod
    def _fit_for_a_card(cls, name: str) -> str:
        return name[:LONGEST_NAME]


class Thread(Wire):
    id: Id
    conversation_type: str = "personal"

    @field_validator("id")
    @classmethod
    def _of_ids(cls, id: str) -> str:
        place, _, root = id.partition(THREAD)
        checked_id(root)
        if not checked_id(place):
            raise ValueError("it names no channel or chat")
        return id

    def split(self) -> tuple[str, str]:
        """The channel or chat, and the thread's first post. Only a channel has threads."""
        place, _, root = self.id.partition(THREAD)
        return (place, root) if self.conversation_type == "channel" else (self.id, "")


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
    about: Id = ""
    act: ActKind = ""
    epoch: int | None = None
    is_from_link: bool = False

    model_config = ConfigDict(extra="allow")  # a form's inputs come beside these

    def inputs(self, kind: str) -> dict[str, str]:
        named = ((key.partition(":"), value) for key, value in (self.model_extra or {}).items())
        return {name: str(value) for (prefix, _, name), value in named if prefix == kind}


class Rating(Wire):
    """What Teams' feedback buttons send."""

    reaction: Literal["like", "dislike"] = Field(
        validation_alias=AliasPath("actionValue", "reaction")
    )
    form: Any = Field(None, validation_alias=AliasPath("actionValue", "feedback"))

    @property
    def comment(self) -> str:
        with suppress(ValueError, TypeError, AttributeError):  # the reaction counts regardless
            # Unlike json.loads, it refuses half a character and nesting without end.
            return str(from_json(self.form).get("feedbackText") or "")
        return ""
