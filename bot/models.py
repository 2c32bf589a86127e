"""Choose the language model from the settings: a provider's, or an open one on this machine."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from functools import partial
from urllib.parse import urlsplit

from analysis.model import Key, Model
from analysis.results import Problem
from bot.local import process
from bot.loopback import is_loopback
from bot.settings import Settings

AZURE_HOSTS = (".openai.azure.com", ".services.ai.azure.com", ".cognitiveservices.azure.com")
OPENAI = "https://api.openai.com/v1"
AZURE_AI = "https://ai.azure.com"


@asynccontextmanager
async def open_model(settings: Settings, *, may_download: bool = True) -> AsyncIterator[Model]:
    async with AsyncExitStack() as stack:
        # A key alone may be there for another program, but an address is half a choice.
        if settings.model or settings.base_url or settings.credentials:
            model = _of_provider(settings)
        else:
            local = process.run(
                settings.local_model,
                may_download=may_download,
                by_example=settings.prompt != "rules",
                hides_cells=settings.hide_cells,
            )
            model = await stack.enter_async_context(local)
        async with aclosing(model):
            yield model


def is_azure(url: str) -> bool:
    return url.startswith("https://") and _host(url).endswith(AZURE_HOSTS)


def _host(url: str) -> str:
    return urlsplit(url).hostname or ""


def _of_provider(settings: Settings) -> Model:
    if not settings.model or not (settings.api_key or settings.base_url):
        raise Problem("missing_model")
    # Given none, the client would read the variable itself, even if that is empty.
    url = settings.base_url or OPENAI
    return Model(
        settings.model,
        _key(settings, url),
        url,
        settings.model_seconds,
        direct=url.startswith("http://") and is_loopback(_host(url)),
        by_example=settings.prompt == "examples",
        hides_cells=settings.hide_cells,
        context_tokens=settings.context_tokens,
    )


def _key(settings: Settings, url: str) -> Key:
    if settings.api_key:
        return settings.api_key.get_secret_value()
    if not is_azure(url):  # nobody else may see a token of the bot's
        return "none"
    from bot import identity  # slow to import

    return partial(identity.for_azure_openai(settings).token, AZURE_AI)
