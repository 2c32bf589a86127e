"""A chat-completions endpoint that follows a script or a rule, and records what it was sent."""

import asyncio
import threading
from dataclasses import dataclass, field

from aiohttp import web

API_KEY = "model-key-canary"
CONTEXT_TOKENS = 128_000


def python(code):
    return f"```python\n{code}\n```"


def completion(content, finish_reason="stop", **message):
    said = {"role": "assistant", "content": content, **message}
    return {"choices": [{"index": 0, "message": said, "finish_reason": finish_reason}]}


def usage(messages, reply):
    """A token for every four characters."""
    sent = sum(len(message["content"]) for message in messages) // 4 + 1
    said = len(str(reply)) // 4 + 1
    return {"prompt_tokens": sent, "completion_tokens": said, "total_tokens": sent + said}


def error(status, code=None, message="refused"):
    kind = "server_error" if status >= 500 else "invalid_request_error"
    body = {"error": {"message": message, "type": kind, "param": None, "code": code}}
    return web.json_response(body, status=status, headers={"retry-after-ms": "1"})


@dataclass
class Held:
    """A reply that waits until the test lets it go."""

    text: str
    release: threading.Event = field(default_factory=threading.Event)


class Model:
    def __init__(self, identity):
        self.script, self.requests = [], []
        self.rule = None
        """In place of the script: an async function from the messages to the reply."""
        self._identity = identity

    def routes(self):
        # As OpenAI and Ollama, Azure OpenAI, and Gemini lay their addresses out.
        bases = ["/v1", "/openai/v1", "/v1beta/openai"]
        return [web.post(f"{base}/chat/completions", self._complete) for base in bases]

    def will_say(self, *replies):
        self.script.extend(replies)

    def clear(self):
        self.script.clear()
        self.requests.clear()
        self.rule = None

    async def _complete(self, request):
        body = await request.json()
        if request.host.endswith(".openai.azure.com"):  # a resource with its keys disabled
            self._identity.require(request, request.host, "https://ai.azure.com")
        else:
            assert request.headers["Authorization"] == f"Bearer {API_KEY}"
        assert set(body) - {"stop"} == {"model", "messages"}, "some refuse any other parameter"
        assert ("stop" in body) == ("Ready." in str(body)), "only small models are sure to take it"
        roles = [message["role"] for message in body["messages"]]
        assert roles == ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"], roles
        assert all(message["content"] for message in body["messages"]), "an empty message"
        assert all(set(message) == {"role", "content"} for message in body["messages"])
        if usage(body["messages"], "")["prompt_tokens"] > CONTEXT_TOKENS:
            return error(400, "context_length_exceeded")
        self.requests.append(body["messages"])
        assert self.rule or self.script, "the model was called once too often"
        reply = await self.rule(body["messages"]) if self.rule else self.script.pop(0)
        if isinstance(reply, Held):
            await asyncio.to_thread(reply.release.wait, 60)
            reply = reply.text
        if isinstance(reply, web.Response):
            return reply
        if isinstance(reply, str):
            for stop in body.get("stop", []):  # the reply ends before it
                reply = reply.partition(stop)[0]
            reply = completion(reply) | {"usage": usage(body["messages"], reply)}
        return web.json_response(reply)
