"""The `sheetmate` command, run as its users run it."""

import json
import os
import re
import subprocess
import sys
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryFile

import requests

from tests.standins.cloud import wait_for
from tests.standins.forking import Parent
from tests.standins.identity import APP_ID, HOST_SECRET, SECRET, TENANT
from tests.standins.model import API_KEY

# Set SHEETMATE_COMMAND to test a copy that is installed elsewhere.
ELSEWHERE = os.environ.get("SHEETMATE_COMMAND")
COMMAND = ELSEWHERE or str(Path(sys.executable).with_name("sheetmate"))
ADDRESS = re.compile(r"(?:Listening on|Open) (http://(.+):(\d+)/\S+)\n")
CREDENTIALS = {
    "MicrosoftAppId": APP_ID,
    "MicrosoftAppPassword": SECRET,
    "MicrosoftAppTenantId": TENANT,
}
PUBLIC_URL = "https://bot.example"
NO_CREDENTIALS = dict.fromkeys(CREDENTIALS, "")
NO_MODEL = dict.fromkeys(["SHEETMATE_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY"], "")


def environment(cloud, **settings):
    """Built from nothing, so that no test can reach a real model or tenant."""
    model = {"OPENAI_BASE_URL": f"{cloud.url}/v1", "OPENAI_API_KEY": API_KEY}
    host = {"IDENTITY_ENDPOINT": f"{cloud.url}/msi/token", "IDENTITY_HEADER": HOST_SECRET}
    hub = {"HF_ENDPOINT": cloud.url, "HF_HOME": "models"}
    unlimited = {"SHEETMATE_MESSAGES_PER_MINUTE": "9999", "SHEETMATE_MESSAGES_WAITING": "9999"}
    ours = {"SHEETMATE_MODEL": "scripted"} | unlimited  # one member says all that the tests say
    return cloud.network | model | host | hub | ours | settings


@cache
def _parent(cloud):
    return Parent(cloud.network)


def _launch(cloud, arguments, cold, typed="", **how):
    """Only a cold start shows that a command imports all that it needs. A fork is quicker."""
    launch = subprocess.Popen if cold or ELSEWHERE else _parent(cloud).fork
    reading, writing = os.pipe()
    with os.fdopen(writing, "w", encoding="utf-8") as keyboard:
        keyboard.write(typed)
    with os.fdopen(reading) as stdin:
        return launch([COMMAND, *arguments], stdin=stdin, **how)


def run(cloud, folder, *arguments, cold=False, typed="", **settings):
    """One command, to its end."""
    how = {"cwd": folder, "env": environment(cloud, **settings)}
    with TemporaryFile("w+", encoding="utf-8") as out, TemporaryFile("w+", encoding="utf-8") as err:
        process = _launch(cloud, arguments, cold, typed, stdout=out, stderr=err, **how)
        try:
            status = process.wait(90)
        finally:
            process.kill()
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(arguments, status, out.read(), err.read())


class Bot:
    """`sheetmate serve`, working in `folder`."""

    def __init__(self, cloud, folder, playground=False, cold=False, **settings):
        self.folder, self.playground = folder, playground
        self._launch = partial(_launch, cloud, cold=cold, cwd=folder)
        self._environment = environment(cloud, **({} if playground else CREDENTIALS) | settings)
        self._http = requests.Session()
        self._http.trust_env = False

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def lines(self):
        """Of the log, all of which is JSON but for the addresses."""
        lines = self.log.splitlines(keepends=True)
        return [json.loads(x) for x in lines if x.endswith("\n") and not ADDRESS.search(x)]

    def errors(self):
        return [line for line in self.lines() if line["level"] == "ERROR"]

    def start(self, port="0"):
        arguments = ["serve", "--port", port, *["--playground"] * self.playground]
        with (self.folder / "log").open("w") as log:
            self.process = self._launch(arguments, env=self._environment, stdout=log, stderr=log)
        wait_for(lambda: ADDRESS.search(self.log) or self.process.poll() is not None, 90)
        assert self.process.poll() is None, self.log
        self.address, self.host, port = ADDRESS.search(self.log).groups()
        self.url = f"http://127.0.0.1:{port}"

    def stop(self):
        self.process.terminate()
        assert self.process.wait(60) == 0, self.log

    def kill(self):
        self.process.kill()
        self.process.wait()

    def get(self, path, **request):
        return self._http.get(self.local(path), timeout=60, **request)

    def upload(self, link, **request):
        return self._http.post(self.local(link), timeout=15, **request)

    def local(self, link):
        """Where the ingress would take a link from a card."""
        return self.url + link.removeprefix(PUBLIC_URL).removeprefix(self.url)

    def post(self, **request):
        return self._http.post(f"{self.url}/api/messages", timeout=15, **request)

    def stored(self):
        """Every byte in the data folder."""
        files = (self.folder / "sheetmate-data").rglob("*")
        return b"".join(file.read_bytes() for file in files if file.is_file())
