"""The language model, behind any OpenAI-compatible endpoint. Each failure names its cause."""

import asyncio
import logging
import re
import ssl
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

import openai
from pydantic import Field

from analysis.data import Data
from analysis.meter import meter, stage
from analysis.prompts import ChatMessage
from analysis.results import Problem

log = logging.getLogger(__name__)

Key = str | Callable[[], Awaitable[str]]

BY_CODE = {
    "content_filter": "model_refused",
    "context_length_exceeded": "model_context_full",
    "exceed_context_size_error": "model_context_full",  # llama.cpp gives it as the type
    "insufficient_quota": "model_quota",
}
# Most providers give this no code of its own.
TOO_LONG = re.compile(
    r"context (length|size|window)|(prompt|input) is too long|token count.*exceeds", re.IGNORECASE
)
LETTERS_IN_A_TOKEN = 2.5  # of code and figures, with a margin for the reply
BY_STATUS = {
    400: "model_rejected",
    401: "model_key",
    403: "model_key",
    404: "model_unknown",
    413: "model_context_full",
    429: "model_busy",
}


class Said(Data):
    content: str | None = None
    refusal: str | None = None


class Choice(Data):
    message: Said = Said()
    finish_reason: str | None = None


class Usage(Data):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(Data):
    choices: list[Choice] = Field(min_length=1)
    usage: Usage | None = None


class Model:
    def __init__(
        self,
        name: str,
        api_key: Key,
        base_url: str,
        seconds: int,
        *,
        direct: bool = False,
        is_local: bool = False,
        by_example: bool = False,
        context_tokens: int = 32_000,
    ) -> None:
        """If `direct`, no proxy is used: one would carry a loopback call off the machine."""
        self.name, self.is_local, self.by_example = name, is_local, by_example
        self.hides_cells = False
        """If so, it is told only what `analysis.hidden` lets through."""
        self.room = int(context_tokens * LETTERS_IN_A_TOKEN)
        # A small model runs on past its code, and makes up the result.
        self._stop = ["\n```\n"] if by_example else openai.omit
        self._reading: set[asyncio.Task[None]] = set()
        is_plain = direct and base_url.startswith("http://")  # authorities are slow to load
        verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else True
        self._client = openai.AsyncOpenAI(
            api_key=api_key,
            base_url=base_url,
            timeout=openai.Timeout(seconds, connect=5),
            http_client=openai.DefaultAsyncHttpxClient(trust_env=not direct, verify=verify),
        )

    async def reply(self, messages: Sequence[ChatMessage]) -> str:
        with stage("model"):
            completion = await self._complete(messages)
        choice = completion.choices[0]
        _count(completion.usage or Usage(), messages, choice.message.content or "")
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise Problem("model_refused")
        # Some open models put their reasoning, drafts of code included, before the reply.
        text = (choice.message.content or "").rpartition("</think>")[2].strip()
        if choice.finish_reason == "length" or not text:
            raise Problem("model_unfinished")
        return text

    def read_ahead(self, messages: Sequence[ChatMessage]) -> None:
        """On a CPU the prompt takes longer than the reply, so have it cached while people type."""

        async def read() -> None:
            with suppress(openai.APIError, Problem):  # the question will meet it again
                await self._client.chat.completions.create(
                    model=self.name, messages=_inert(messages), max_tokens=1
                )

        self._reading.add(task := asyncio.create_task(read()))
        task.add_done_callback(self._reading.discard)

    async def aclose(self) -> None:
        for task in self._reading:
            task.cancel()
        await self._client.close()

    async def _complete(self, messages: Sequence[ChatMessage]) -> Completion:
        try:
            # The client checks nothing in a reply, and gateways answer 200 with all sorts.
            response = await self._client.chat.completions.with_raw_response.create(
                model=self.name, messages=_inert(messages), stop=self._stop
            )
            return Completion.model_validate_json(response.content)
        except openai.APIStatusError as error:
            log.warning("The model answered %s", error.status_code)
            key = BY_CODE.get(str(error.code)) or BY_CODE.get(str(error.type))
            if not key and error.status_code != 429 and TOO_LONG.search(error.message):
                key = "model_context_full"
            raise Problem(key or BY_STATUS.get(error.status_code, "model_down")) from error
        except openai.APITimeoutError:
            raise Problem("model_slow") from None
        except (openai.APIError, ValueError) as error:
            log.warning("The model gave no usable reply: %s", type(error).__name__)
            raise Problem("model_down") from error


def _count(usage: Usage, messages: Sequence[ChatMessage], reply: str) -> None:
    """Where a provider gives no count, a budget must still run out."""
    sent = sum(len(each["content"]) for each in messages)
    meter().tokens["input"] += usage.prompt_tokens or int(sent / LETTERS_IN_A_TOKEN)
    meter().tokens["output"] += usage.completion_tokens or int(len(reply) / LETTERS_IN_A_TOKEN)


def _inert(messages: Sequence[ChatMessage]) -> Any:
    """Some servers would read a cell's <|im_start|> as the start of another turn."""
    return [each | {"content": each["content"].replace("<|", r"<\u007c")} for each in messages]
