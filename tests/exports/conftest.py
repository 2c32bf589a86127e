import uuid
from datetime import date

import pytest

import persona
from analysis.model import Model
from bot.conversation.core import Core
from bot.conversation.message import Attachment, Message
from bot.exports import make
from bot.storage.conversations import Store
from bot.storage.database import open_temporary
from bot.storage.files import Files
from tests.standins.model import API_KEY, python


class Talk:
    """One conversation with the real core, and what can be downloaded from it."""

    def __init__(self, core, model, folder):
        self.core, self.model, self.folder = core, model, folder
        self.stored = core.store.tables_of("talk")

    async def say(self, text, files=None, day=date(2026, 3, 18)):
        attachments = []
        for name, content in (files or {}).items():
            (path := self.folder / uuid.uuid4().hex).write_bytes(content)
            attachments.append(Attachment(ref=path.name, name=name, content=path))
        self.last = uuid.uuid4().hex
        message = Message(self.last, "talk", "Asker", day, text, attachments, zone="Asia/Tokyo")
        return await self.core.handle(message)

    async def ask(self, code, question="question", **how):
        self.model.will_say(python(code))
        reply = await self.say(question, **how)
        assert reply.answer, reply.problems
        return reply.answer

    async def get(self, name, message=None, conversation="talk"):
        store, runner = self.core.store, self.core.runner
        return await make(store, runner, conversation, message or self.last, name, self.folder)


@pytest.fixture
async def talk(cloud, runner, tmp_path, monkeypatch):
    # Or each client would load the system's authorities, which takes longer than a run.
    monkeypatch.setenv("SSL_CERT_FILE", cloud.network["SSL_CERT_FILE"])
    model = Model("scripted", API_KEY, f"{cloud.url}/v1", 30)
    store = Store(open_temporary(tmp_path), Files(tmp_path))
    cast = persona.Cast(tmp_path, "analyst", is_locked=False)
    yield Talk(Core(store, runner, model, cast, 20, 10, False), cloud.model, tmp_path)
    await model.aclose()
