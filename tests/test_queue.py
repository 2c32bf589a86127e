"""The queue around a front end of the tests' own, with nothing in DBOS's place."""

from analysis.meter import meter
from bot.storage import queue
from bot.storage.conversations import Store
from bot.storage.copies import Copies
from bot.storage.database import open_temporary
from bot.storage.files import Files
from bot.storage.inbox import Arrival, Inbox
from bot.storage.patience import Superseded


async def test_the_tokens_of_a_try_that_was_not_saved_count(tmp_path, monkeypatch):
    spent, turns = [], []

    class Front:
        async def answer(self, entry):
            meter().tokens["input"] += 7
            spent.append(meter().tokens.total())
            if entry.tries == 1:
                raise Superseded
            return "answered"

    store = Store(open_temporary(tmp_path), Files(tmp_path))
    inbox = Inbox(store.engine, store.files)
    inbox.add(Arrival("key", "web:one", "text"), replica=None)
    monkeypatch.setattr(queue, "Engine", turns.append)
    queue.Queue(inbox, None, Copies(store), {"web": Front()})
    await turns[0]("key")
    assert spent == [7, 14] and inbox.unfinished() == []
