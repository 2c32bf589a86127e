"""The smaller parts of an activity."""

import json
from contextlib import suppress
from typing import Any, Literal

from pydantic import AliasPath, ConfigDict, Field

from bot.conversation.message import Decision
from bot.teams.wire import Wire, at
from cards.reply import ActKind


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
            return str(json.loads(self.form).get("feedbackText") or "")
        return ""
