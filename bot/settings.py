"""Every setting, read once from the environment or `.env`."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PositiveInt, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

import persona
from analysis.results import Problem

ENV_FILE = Path(".env")
Url = Annotated[str, Field(pattern=r"^https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/\S*)?$")]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SHEETMATE_",
        env_file=ENV_FILE,
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        use_attribute_docstrings=True,
    )

    model: str | None = None
    """The model's name; on Azure OpenAI, the deployment's. Required by `serve` and `ask`."""
    api_key: SecretStr | None = Field(None, alias="OPENAI_API_KEY")
    """The model provider's key. A local server needs none."""
    base_url: Url | None = Field(None, alias="OPENAI_BASE_URL")
    """The provider's OpenAI-compatible address, unless it is OpenAI."""
    model_seconds: PositiveInt = 120
    """How long to wait for each of up to three tries at a model call."""

    app_id: str | None = Field(None, alias="MicrosoftAppId")
    """The bot's application (client) id."""
    app_password: SecretStr | None = Field(None, alias="MicrosoftAppPassword")
    """Its client secret."""
    tenant_id: str | None = Field(None, alias="MicrosoftAppTenantId")
    """Its tenant. Messages from any other are refused."""
    app_type: Literal["SingleTenant"] = Field("SingleTenant", alias="MicrosoftAppType")
    """The only kind of registration that is supported."""
    graph_url: Url = "https://graph.microsoft.com/v1.0"
    """Microsoft Graph. With `--playground` it is called only if it is a loopback address."""
    data_dir: Path = Path("sheetmate-data")
    """Where `serve` keeps its database and tables."""

    persona: str = "analyst"
    """`analyst` or `gilgamesh`."""
    max_turns: PositiveInt = 20
    """Questions in a conversation before it must be reset."""
    max_files: int = Field(20, gt=0, le=200)
    """Files in a conversation, replaced ones included."""
    max_file_mb: PositiveInt = 500
    """The largest file."""
    max_columns: PositiveInt = 2000
    """The widest file."""
    run_seconds: PositiveInt = 30
    """How long one run of generated code may take."""
    run_memory_mb: PositiveInt = 2048
    """How much memory it may take, beyond the libraries and the tables."""
    runs_at_once: PositiveInt = 4
    """How many sandboxes work at the same time. Further runs wait."""

    @field_validator("persona")
    @classmethod
    def _known_persona(cls, name: str) -> str:
        if name.lower() not in persona.names():
            raise ValueError(f"choose from {', '.join(persona.names())}")
        return name.lower()


def load() -> Settings:
    try:
        return Settings()
    except UnicodeError:
        raise Problem("cannot_open", file=str(ENV_FILE), why="save it as UTF-8 text") from None
    except ValidationError as invalid:
        first = invalid.errors()[0]
        why = first["msg"].removeprefix("Value error, ")
        if first["type"] == "string_pattern_mismatch":
            why = "give a whole address, such as https://host/v1"
        raise Problem("bad_setting", name=variable(str(first["loc"][0])), why=why) from None


def variable(field: str) -> str:
    """The environment variable behind a field."""
    if field not in Settings.model_fields:
        return field
    return Settings.model_fields[field].alias or f"SHEETMATE_{field.upper()}"
