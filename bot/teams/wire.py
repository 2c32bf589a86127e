"""The base of what is read from Microsoft's services."""

import re
from typing import Annotated, Any, TypeVar
from urllib.parse import unquote

from pydantic import (
    AfterValidator,
    AliasPath,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel

LONGEST_ID = 512  # bytes. Two make one entry of an index, which PostgreSQL keeps under 2,704
DEEPEST = 4  # the longest path to a field
UNFIT = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")  # controls, and halves of a character


def checked_id(text: str) -> str:
    if UNFIT.search(text) or len(text.encode()) > LONGEST_ID or text in (".", ".."):
        raise ValueError("this is no id")
    return text


Id = Annotated[str, AfterValidator(checked_id)]
"""Fit for a database's key and, once quoted, for a segment of an address."""


def is_plain(segment: str) -> bool:
    """Not `..` or a path in disguise, even to a server that decodes it once more."""
    once_more = unquote(segment)
    is_path = set(once_more) & set("/\\:") or UNFIT.search(once_more)
    return bool(once_more.strip(". ")) and not is_path


class Wire(BaseModel):
    """Microsoft's JSON: camelCase, where null means the same as absent."""

    model_config = ConfigDict(alias_generator=to_camel, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _read(cls, data: Any) -> Any:
        return _without_nulls(data, DEEPEST)


def _without_nulls(data: Any, depth: int) -> Any:
    if not (depth and isinstance(data, dict)):
        return data
    return {key: _without_nulls(x, depth - 1) for key, x in data.items() if x is not None}


def at(*path: str) -> Any:
    """A text field that lies deeper in the JSON, and is empty if it is not there."""
    return Field("", validation_alias=AliasPath(*path))


Kind = TypeVar("Kind", bound=Wire)


def valid(kind: type[Kind], value: object) -> Kind | None:
    try:
        return kind.model_validate(value)
    except ValidationError:
        return None
