import uuid
from datetime import datetime

import pytest

from analysis.analyst import Inquiry
from analysis.model import Model
from analysis.running import Question
from cards.wording import word
from tests.samples import ORDERS
from tests.standins.model import API_KEY

NOW = datetime.fromisoformat("2026-03-18T12:00+09:00")


@pytest.fixture
async def orders(load):
    return await load("orders.csv", ORDERS)


@pytest.fixture
def ask(cloud, runner, sales, tmp_path, monkeypatch):
    # Or each client would load the system's authorities, which takes longer than a run.
    monkeypatch.setenv("SSL_CERT_FILE", cloud.network["SSL_CERT_FILE"])

    async def ask(question="question", base="/v1", seconds=30, files=None, earlier=(), **settings):
        client = Model("scripted", API_KEY, cloud.url + base, seconds, **settings)
        exchange = [*earlier, {"role": "user", "content": question}]
        asked = Question(exchange, files or [sales], NOW, lambda: tmp_path / uuid.uuid4().hex)
        try:
            return (await Inquiry(client, runner, "Be plain.", asked, word).answer()).answer
        finally:
            await client.aclose()

    return ask
