"""The base of what is read from Microsoft's services."""

from typing import Any, TypeVar

from pydantic import AliasPath, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel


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


Kind = TypeVar("Kind", bound=Wire)


def valid(kind: type[Kind], value: object) -> Kind | None:
    try:
        return kind.model_validate(value)
    except ValidationError:
        return None
