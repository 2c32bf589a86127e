"""A real object store of the tests' own, on loopback: Azurite's blob service, in memory."""

import base64
import hmac
import http.client
import re
import shutil
import subprocess
import tempfile
import uuid
from contextlib import suppress
from email.utils import formatdate
from pathlib import Path

import obstore
from obstore.store import AzureStore

from tests.standins.cloud import wait_for

AZURITE = Path(__file__).parents[1] / "node_modules/azurite/dist/src/blob/main.js"
OPTIONS = """
    --blobHost 127.0.0.1 --blobPort 0 --inMemoryPersistence --disableTelemetry --silent
    --skipApiVersionCheck
"""
ADDRESS = re.compile(r"listens on http://127\.0\.0\.1:(\d+)\n")
ACCOUNT = "files"
KEY = "canary00" * 4  # it is valid base64


class Objects:
    def __enter__(self):
        node = shutil.which("node")
        assert node and AZURITE.exists(), "these tests need `npm install --prefix tests`"
        self._folder = Path(tempfile.mkdtemp())
        log = self._folder / "log"
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [node, AZURITE, *OPTIONS.split()],
                cwd=self._folder,
                env={"AZURITE_ACCOUNTS": f"{ACCOUNT}:{KEY}"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            wait_for(lambda: ADDRESS.search(log.read_text()) or self._process.poll(), 90)
            assert self._process.poll() is None, log.read_text()
        except BaseException:
            self.__exit__()
            raise
        self.port = int(ADDRESS.search(log.read_text())[1])
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)

    def new_container(self):
        """The environment of a bot that keeps its files there."""
        name = f"bot-{uuid.uuid4().hex}"
        self._create(name)
        return {
            "SHEETMATE_FILES_URL": f"az://{name}",
            "AZURE_STORAGE_ACCOUNT_NAME": ACCOUNT,
            "AZURE_STORAGE_ACCOUNT_KEY": KEY,
            "AZURE_STORAGE_ENDPOINT": f"http://127.0.0.1:{self.port}/{ACCOUNT}",
            "AZURE_ALLOW_HTTP": "true",
        }

    def contents(self, environment):
        """Every object's bytes, by path."""
        store = AzureStore.from_url(
            environment["SHEETMATE_FILES_URL"],
            account_name=ACCOUNT,
            account_key=KEY,
            endpoint=environment["AZURE_STORAGE_ENDPOINT"],
            client_options={"allow_http": True},
        )
        found = {}
        for path in (each["path"] for each in obstore.list(store).collect()):
            with suppress(FileNotFoundError):  # the bot has just deleted it
                found[path] = bytes(obstore.get(store, path).bytes())
        return found

    def _create(self, container):
        """obstore makes no containers, so this request is signed here, with Shared Key."""
        path = f"/{ACCOUNT}/{container}"
        headers = {"x-ms-date": formatdate(usegmt=True), "x-ms-version": "2023-11-03"}
        lines = ["PUT", *[""] * 11]  # the standard headers, of which none is sent
        lines += [*map(":".join, headers.items()), f"/{ACCOUNT}{path}", "restype:container"]
        signature = hmac.digest(base64.b64decode(KEY), "\n".join(lines).encode(), "sha256")
        headers["Authorization"] = f"SharedKey {ACCOUNT}:{base64.b64encode(signature).decode()}"
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request("PUT", f"{path}?restype=container", headers=headers)
        with connection.getresponse() as response:
            assert response.status == 201, response.read()
        connection.close()
