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
# Providers that give these no code of their own.
BY_WORDS = {
    r"context (length|size|window)|(prompt|input) is too long": "model_context_full",
    r"token count.*exceeds": "model_context_full",
    r"API key (not valid|expired)|pass a valid API key": "model_key",  # Gemini answers 400
}
BY_STATUS = {
    400: "model_rejected",
    401: "model_key",
    402: "model_quota",
    403: "model_key",
    404: "model_unknown",
    413: "model_context_full",
    422: "model_rejected",
}
# Half of a script may well run, and give a wrong figure.
CUT_OFF = {"length", "model_length", "max_tokens", "error", "abort", "insufficient_system_resource"}
# Before a closing quote it is part of the reply, as when cells hold such tags.
END_OF_REASONING = re.compile(r"""</think>(?!["']|`(?!``))""")
LETTERS_IN_A_TOKEN = 2.5  # of code and figures, with a margin for the reply
RETRIES = 2


class Part(Data):
    type: str = ""
    text: str = ""


class Said(Data):
    content: str | list[Part] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        """Without the model's reasoning, which may hold drafts of code."""
        content = self.content or ""
        if isinstance(content, list):
            content = "".join(part.text for part in content if part.type == "text")
        text = END_OF_REASONING.split(content)[-1].strip()
        return "" if text.startswith("<think>") else text


class Choice(Data):
    message: Said | None = None
    finish_reason: str | None = None


class Usage(Data):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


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
        hides_cells: bool = False,
        context_tokens: int = 32_000,
    ) -> None:
        """If `direct`, no proxy is used: one would carry a loopback call off the machine."""
        self.name, self.is_local, self.by_example = name, is_local, by_example
        self.hides_cells = hides_cells
        """If so, it is told only what `analysis.hidden` lets through."""
        self.room = int(context_tokens * LETTERS_IN_A_TOKEN)
        # A small model runs on past its code, and makes up the result.
        self._stop = ["\n```\n"] if by_example else openai.omit
        # The client's limit is on each wait for bytes, and some gateways send blanks for ever.
        self._most_seconds = (RETRIES + 2) * seconds
        self._reading: set[asyncio.Task[None]] = set()
        is_plain = direct and base_url.startswith("http://")  # authorities are slow to load
        verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else True
        self._client = openai.AsyncOpenAI(
            api_key=api_key,
            base_url=base_url,
            timeout=openai.Timeout(seconds, connect=5),
            max_retries=RETRIES,
            http_client=openai.DefaultAsyncHttpxClient(trust_env=not direct, verify=verify),
        )

    async def reply(self, messages: Sequence[ChatMessage]) -> str:
        with stage("model"):
            completion = await self._complete(messages)
        choice = completion.choices[0]
        said, reason = choice.message or Said(), (choice.finish_reason or "").lower()
        _count(completion.usage or Usage(), messages, str(said.content or ""))
        if said.refusal or reason.startswith("content_filter"):
            raise Problem("model_refused")
        if reason in CUT_OFF or not said.text:
            raise Problem("model_unfinished")
        return said.text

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
            async with asyncio.timeout(self._most_seconds):
                response = await self._client.chat.completions.with_raw_response.create(
                    model=self.name, messages=_inert(messages), stop=self._stop
                )
            return Completion.model_validate_json(response.content)
        except openai.APIStatusError as error:
            log.warning("The model answered %s", error.status_code)
            raise Problem(_cause_of(error)) from error
        except (openai.APITimeoutError, TimeoutError) as error:
            if type(error.__cause__).__name__ == "ConnectTimeout":  # as behind a firewall
                raise Problem("model_down") from error
            raise Problem("model_slow") from None
        except (openai.APIError, ValueError) as error:
            log.warning("The model gave no usable reply: %s", type(error).__name__)
            raise Problem("model_down") from error


def _cause_of(error: openai.APIStatusError) -> str:
    if key := BY_CODE.get(str(error.code)) or BY_CODE.get(str(error.type)):
        return key
    if error.status_code == 429:  # waiting cannot help a request that is over a minute's allowance
        return "model_context_full" if "Request too large" in error.message else "model_busy"
    named = (key for words, key in BY_WORDS.items() if re.search(words, error.message, re.I))
    return next(named, BY_STATUS.get(error.status_code, "model_down"))


def _count(usage: Usage, messages: Sequence[ChatMessage], reply: str) -> None:
    """Where a provider gives no count, a budget must still run out."""
    letters = sum(len(each["content"]) for each in messages)
    sent = usage.prompt_tokens or int(letters / LETTERS_IN_A_TOKEN)
    written = usage.completion_tokens or int(len(reply) / LETTERS_IN_A_TOKEN)
    meter().tokens["input"] += sent
    # Some count reasoning in the total alone.
    meter().tokens["output"] += max(written, (usage.total_tokens or 0) - sent)


def _inert(messages: Sequence[ChatMessage]) -> Any:
    """Some servers would read a cell's <|im_start|> as the start of another turn."""
    return [each | {"content": each["content"].replace("<|", r"<\u007c")} for each in messages]
