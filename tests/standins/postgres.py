"""A real PostgreSQL server of the tests' own, on loopback."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

PASSWORD = "database-canary"


class Postgres:
    def __enter__(self):
        debian = Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")
        self._pg_ctl = shutil.which("pg_ctl") or max(debian, default=None)
        assert self._pg_ctl, "these tests need PostgreSQL's server programs"
        self._folder = Path(tempfile.mkdtemp())
        self._user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None  # it refuses root
        os.chown(self._folder, self._user or -1, -1)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._control("init", "-o", "-U admin -E UTF8 --no-sync --auth-host scram-sha-256")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self._folder} -F"
        self._control("start", "-l", "log", "-o", options)

    def stop(self):
        self._control("stop", "-m", "fast")

    def new_database(self, owned=True):
        """Its address, for a user who is no superuser."""
        name = f"bot_{uuid.uuid4().hex}"
        self.execute("postgres", f"CREATE ROLE {name} LOGIN PASSWORD '{PASSWORD}'")
        self.execute("postgres", f"CREATE DATABASE {name} OWNER {name if owned else 'admin'}")
        return f"postgresql://{name}:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def copy_of(self, url):
        """By way of a backup."""
        programs, copy = Path(self._pg_ctl).resolve().parent, self.new_database()
        dump = subprocess.run([programs / "pg_dump", "-Fc", url], capture_output=True, check=True)
        restore = [programs / "pg_restore", "--no-owner", "-d", copy]
        subprocess.run(restore, input=dump.stdout, check=True)
        return copy

    def execute(self, database, statement):
        where = {"host": str(self._folder), "port": self.port, "dbname": database}
        with psycopg.connect(user="admin", autocommit=True, **where) as connection:
            connection.execute(statement)

    def _control(self, *arguments):
        command = [self._pg_ctl, "-D", self._folder / "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, capture_output=True)
