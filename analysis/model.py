"""The language model, behind any OpenAI-compatible endpoint. Each failure names its cause."""

import logging
from collections.abc import Sequence
from typing import Any, cast

import openai
from pydantic import Field

from analysis.prompts import ChatMessage
from analysis.results import Data, Problem

log = logging.getLogger(__name__)

BY_CODE = {
    "content_filter": "model_refused",
    "context_length_exceeded": "model_context_full",
    "insufficient_quota": "model_quota",
}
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


class Completion(Data):
    choices: list[Choice] = Field(min_length=1)


class Model:
    def __init__(self, name: str, api_key: str, base_url: str | None, seconds: int) -> None:
        self._name = name
        timeout = openai.Timeout(seconds, connect=5)
        self._client = openai.AsyncOpenAI(api_key=api_key, base_url=base_url, timeout=timeout)

    async def reply(self, messages: Sequence[ChatMessage]) -> str:
        choice = await self._complete(messages)
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise Problem("model_refused")
        # Some open models put their reasoning, drafts of code included, before the reply.
        text = (choice.message.content or "").rpartition("</think>")[2].strip()
        if choice.finish_reason == "length" or not text:
            raise Problem("model_unfinished")
        return text

    async def close(self) -> None:
        await self._client.close()

    async def _complete(self, messages: Sequence[ChatMessage]) -> Choice:
        try:
            # The client checks nothing in a reply, and gateways answer 200 with all sorts.
            response = await self._client.chat.completions.with_raw_response.create(
                model=self._name, messages=cast(Any, messages)
            )
            return Completion.model_validate_json(response.content).choices[0]
        except openai.APIStatusError as error:
            log.warning("The model answered %s", error.status_code)
            key = BY_CODE.get(str(error.code)) or BY_STATUS.get(error.status_code, "model_down")
            raise Problem(key) from None
        except openai.APITimeoutError:
            raise Problem("model_slow") from None
        except (openai.APIError, ValueError) as error:
            log.warning("The model gave no usable reply: %s", type(error).__name__)
            raise Problem("model_down") from None
