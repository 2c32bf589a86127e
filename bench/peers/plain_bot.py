"""A Teams bot as botbuilder's samples would have it, which runs the model's code in a subprocess.

The whole turn runs within the request, conversations are kept in memory, and the code is not
confined. It sends one card, and no working card before it.
"""

import asyncio
import os
import socket
import sys
import uuid
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import aiohttp
from aiohttp import web
from botbuilder.core import ActivityHandler, CardFactory, MessageFactory, TurnContext
from botbuilder.integration.aiohttp import CloudAdapter, ConfigurationBotFrameworkAuthentication
from openai import AsyncOpenAI
from yarl import URL

SYSTEM = {"role": "system", "content": "Reply with pandas code that prints what is asked of `df`."}
AT_ONCE = 4  # as for Sheetmate; hundreds of interpreters would not fit in memory


class Analyst(ActivityHandler):
    def __init__(self, http: aiohttp.ClientSession) -> None:
        self.http, self.model, self.places = http, AsyncOpenAI(), asyncio.Semaphore(AT_ONCE)
        self.files, self.messages = {}, defaultdict(lambda: [SYSTEM])

    async def on_message_activity(self, turn: TurnContext) -> None:
        key = turn.activity.conversation.id
        for attachment in turn.activity.attachments:
            if attachment.name:
                self.files[key] = await self.download(attachment.content["downloadUrl"])
        messages = self.messages[key]
        messages.append({"role": "user", "content": turn.activity.text})
        said = await self.model.chat.completions.create(
            model=os.environ["SHEETMATE_MODEL"], messages=messages
        )
        messages.append({"role": "assistant", "content": said.choices[0].message.content})
        code = messages[-1]["content"].removeprefix("```python").removesuffix("```")
        text = {"type": "TextRun", "text": await self.run(code, self.files[key])}
        body = [{"type": "RichTextBlock", "inlines": [text]}]
        card = CardFactory.adaptive_card({"type": "AdaptiveCard", "version": "1.5", "body": body})
        await turn.send_activity(MessageFactory.attachment(card))

    async def download(self, url: str) -> Path:
        file = Path(f"{uuid.uuid4().hex}.csv")
        async with self.http.get(URL(url, encoded=True)) as response:
            await asyncio.to_thread(file.write_bytes, await response.read())
        return file

    async def run(self, code: str, file: Path) -> str:
        script = f"import pandas as pd\ndf = pd.read_csv('{file}')\n{code}"
        async with self.places:
            process = await asyncio.create_subprocess_exec(
                sys.executable, "-c", script, stdout=asyncio.subprocess.PIPE
            )
            return (await process.communicate())[0].decode()


async def main() -> None:
    credentials = SimpleNamespace(
        APP_TYPE="SingleTenant",
        APP_ID=os.environ["MicrosoftAppId"],  # noqa: SIM112
        APP_PASSWORD=os.environ["MicrosoftAppPassword"],  # noqa: SIM112
        APP_TENANTID=os.environ["MicrosoftAppTenantId"],  # noqa: SIM112
    )
    adapter = CloudAdapter(ConfigurationBotFrameworkAuthentication(credentials))
    async with aiohttp.ClientSession(trust_env=True) as http:
        app, bot = web.Application(), Analyst(http)

        async def receive(request: web.Request) -> web.Response:
            return await adapter.process(request, bot)

        app.router.add_post("/api/messages", receive)
        await (server := web.AppRunner(app, access_log=None)).setup()
        listener = socket.create_server(("127.0.0.1", 0))
        await web.SockSite(server, listener, backlog=1024).start()
        print(listener.getsockname()[1], flush=True)
        await asyncio.to_thread(sys.stdin.read)  # it ends with whoever started it


if __name__ == "__main__":
    asyncio.run(main())
