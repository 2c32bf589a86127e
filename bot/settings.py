"""Every setting, read once from the environment or `.env`."""

import re
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import unquote
from uuid import UUID

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from analysis.results import Problem

ENV_FILE = Path(".env")
HOST = r"([\w-]{1,63}(\.[\w-]{1,63})*\.?|\[[\da-fA-F:]+\])"
# In place of pydantic's words, which speak of patterns and groups.
ADVICE = {
    "string_pattern_mismatch": "give a whole address, such as https://host/v1",
    "uuid_parsing": "give the id of 32 digits and letters, with hyphens, that Azure shows",
}


def _parses(url: str) -> str:
    HttpUrl(url)
    return url


Url = Annotated[str, Field(pattern=rf"^https?://{HOST}(:\d+)?(/\S*)?$"), AfterValidator(_parses)]


def _listed(value: object) -> object:
    if not isinstance(value, str):
        return value
    names = re.split(r"[,;\s]+", unquote(value).casefold().strip(",; "))
    if not all(re.fullmatch(r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|19:\S+", x) for x in names):
        raise ValueError("give ids, not names or addresses, with commas between")
    return names


Names = Annotated[frozenset[str], NoDecode, BeforeValidator(_listed)]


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
    """The model's name; on Azure OpenAI, the deployment's. Unset, a local model runs."""
    api_key: SecretStr | None = Field(None, alias="OPENAI_API_KEY")
    """The model provider's key. Azure OpenAI and a local server work without one."""
    base_url: Url | None = Field(None, alias="OPENAI_BASE_URL")
    """The provider's OpenAI-compatible address, unless it is OpenAI."""
    model_seconds: PositiveInt = 120
    """How long to wait for each of up to three tries at a provider's model. All of them
    together get four times this."""
    context_tokens: int = Field(32_000, ge=2000)
    """About how much a provider's model is sent at most. Older turns are left out first."""
    prompt: Literal["rules", "examples"] | None = None
    """`rules`, or the simpler `examples` for a small model, which the local model gets unasked."""
    local_model: Path | None = None
    """A GGUF file to run as the local model, in place of a download."""
    hide_cells: bool = False
    """If `true`, the model is sent no cell's value, nor any figure that is worked out from one."""

    app_id: UUID | None = Field(None, alias="MicrosoftAppId")
    """The bot's application (client) id."""
    tenant_id: UUID | None = Field(None, alias="MicrosoftAppTenantId")
    """Its tenant. Messages from any other are refused."""
    app_type: Literal["SingleTenant", "UserAssignedMSI"] = Field(
        "SingleTenant", alias="MicrosoftAppType"
    )
    """Or `UserAssignedMSI`, for a bot that is a managed identity and has no app registration."""
    managed_identity: UUID | None = None
    """The client id of a managed identity that the app registration trusts, to sign in by."""
    certificate: Path | None = None
    """A PEM or PFX file with the bot's certificate and RSA key, to sign in by."""
    certificate_password: SecretStr | None = None
    """That file's password, if it has one."""
    app_password: SecretStr | None = Field(None, alias="MicrosoftAppPassword")
    """A client secret, used only if there is no certificate or managed identity."""
    public_url: Url | None = None
    """Where Teams reaches the bot, such as `https://bot.example.com`."""
    organisation: str = Field("Sheetmate", max_length=32)
    """Who Teams says that the app is from."""
    policy_url: Url | None = None
    """Your own privacy notice and terms, for Teams to link to in place of the bot's `/about`."""
    graph_url: Url = "https://graph.microsoft.com/v1.0"
    """Microsoft Graph. With `--playground` it is called only if it is a loopback address."""

    data_dir: Path = Path("sheetmate-data")
    """Where `serve` keeps its tables, and its SQLite database."""
    database_url: SecretStr | None = None
    """`postgresql://USER:PASSWORD@HOST/NAME`, in place of SQLite."""
    files_url: str | None = None
    """`az://CONTAINER` or `s3://BUCKET`, to keep files there in place of the data folder."""
    takeover_seconds: int = Field(20, ge=3)
    """How long a replica may be silent before the others take over its turns."""
    retention_days: float = Field(30, gt=0)
    """A conversation's messages and files are deleted after this long without a message."""
    metrics_token: SecretStr | None = None
    """The bearer token for `/metrics`. Unset, there is no such page."""
    chat_listen_on: IPv4Address = IPv4Address("127.0.0.1")
    """The browser chat's interface. Only a container needs another."""

    allowed_teams: Names = frozenset()
    """For a pilot: the teams that may use the bot, by group id or `19:` id, with commas between."""
    allowed_users: Names = frozenset()
    """The people who may use it anywhere, by Entra object id. With neither list, everyone may."""
    messages_per_minute: PositiveInt = 20
    """From one person in Teams. Further ones are refused, with Try again."""
    messages_waiting: PositiveInt = 10
    """How many of one person's may wait for an answer."""
    daily_tokens: PositiveInt | None = None
    """The model's tokens for everyone together, in a day that starts at midnight UTC."""
    daily_tokens_per_user: PositiveInt | None = None
    """The same for each person."""

    persona: str = "analyst"
    """The one that conversations start with: `analyst`, `gilgamesh` or one of yours."""
    persona_dir: Path = Path("personas")
    """A folder of your own personas, a TOML file each."""
    lock_persona: bool = False
    """If `true`, conversations cannot choose another."""
    require_approval: bool = False
    """If `true`, code runs only with its asker's approval, and `approve off` is refused."""
    link_hours: float = Field(24, gt=0, le=720)
    """How long a download or upload link works."""
    max_turns: PositiveInt = 20
    """Questions in a conversation before it must be reset."""
    max_files: int = Field(20, gt=0, le=200)
    """Files in a conversation, replaced ones included."""
    max_file_mb: PositiveInt = 500
    """The largest file, before and after unpacking."""
    max_columns: int = Field(2000, gt=0, le=20_000)
    """The widest file."""
    run_seconds: PositiveInt = 30
    """How long one run of generated code may take."""
    run_memory_mb: PositiveInt = 2048
    """How much memory it may take, beyond the libraries and the tables."""
    runs_at_once: PositiveInt = 4
    """How many sandboxes work at the same time. Further runs wait."""
    sandbox_memory_mb: PositiveInt | None = None
    """The most that all of them may take together. Unset, it follows from the machine's memory."""

    @property
    def is_unregistered(self) -> bool:
        """Then teams and chats cannot grant the bot anything; only a tenant admin can."""
        return self.app_type == "UserAssignedMSI"

    @property
    def credentials(self) -> list[str]:
        """The Teams credentials that are set, whole or not."""
        fields = ["app_id", "tenant_id", "managed_identity", "certificate", "app_password"]
        fields += ["app_type"] if self.is_unregistered else []
        return [variable(field) for field in fields if getattr(self, field)]

    @field_validator("*", mode="before")
    @classmethod
    def _trimmed(cls, value: object) -> object:
        """Pasted values, and secrets from files, often end in a space or a line break."""
        return value.strip() if isinstance(value, str) else value

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not re.fullmatch("[ -~]+", key.get_secret_value()):
            raise ValueError("it holds a curly quote, or another character that no key has")
        return key

    @field_validator("public_url", "policy_url")
    @classmethod
    def _secure(cls, url: str | None) -> str | None:
        if url and not url.startswith("https://"):
            raise ValueError("Teams needs it to start with https://")
        return url

    @field_validator("public_url")
    @classmethod
    def _without_endpoint(cls, url: str | None) -> str | None:
        return url and url.rstrip("/").removesuffix("/api/messages")

    @field_validator("files_url")
    @classmethod
    def _in_a_bucket(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"(az|s3)://[^/?#@\s]+(/[^?#\s]*)?", url):
            raise ValueError("give az://CONTAINER or s3://BUCKET, and a folder in it if you like")
        return url and url.rstrip("/")

    @field_validator("database_url")
    @classmethod
    def _postgresql(cls, url: SecretStr | None) -> SecretStr | None:
        whole = rf"postgres(ql)?://([^@/]*@)?{HOST}?(:\d+)?/[^@/?]+(\?.*)?"
        if url and not re.fullmatch(whole, url.get_secret_value()):
            raise ValueError("give postgresql://USER:PASSWORD@HOST/NAME, with @ and / encoded")
        return url


def load() -> Settings:
    try:
        return Settings()
    except UnicodeError:
        raise Problem("cannot_open", file=str(ENV_FILE), why="save it as UTF-8 text") from None
    except ValidationError as invalid:
        first = invalid.errors()[0]
        why = ADVICE.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise Problem("bad_setting", name=variable(str(first["loc"][0])), why=why) from None


def variable(field: str) -> str:
    """The environment variable behind a field."""
    if field not in Settings.model_fields:
        return field
    return Settings.model_fields[field].alias or f"SHEETMATE_{field.upper()}"
