"""A real PostgreSQL server with a password, in a temporary folder."""

import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

from tests import needs
from tests.harness import eventually, free_ports, succeeds

PASSWORD = "database-password-for-tests"


def program(name):
    """Debian keeps the server's programs off PATH."""
    installed = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(installed[-1]) if installed else needs.program(name)


class Postgres:
    """`prefix` is a command to run the server under, such as `ip netns exec NAME`."""

    def __init__(self, host="127.0.0.1", password=PASSWORD, prefix=()):
        self._host, self._password, self._prefix = host, password, list(prefix)
        [self.port], self._numbers, self.process = free_ports(1), itertools.count(1), None

    def __enter__(self):
        initdb = program("initdb")
        self._folder = Path(tempfile.mkdtemp(prefix="sia-postgres-"))
        self._as_user = []
        if os.geteuid() == 0:  # it refuses to run as root
            user = pwd.getpwnam("nobody")
            os.chown(self._folder, user.pw_uid, user.pw_gid)
            self._as_user = ["setpriv", f"--reuid={user.pw_uid}", f"--regid={user.pw_gid}"]
            self._as_user += ["--clear-groups", "--pdeathsig=KILL"]
        (self._folder / "password").write_text(self._password)
        options = ["--username=sia", "--pwfile=password", "--encoding=UTF8", "--locale=C.UTF-8"]
        command = [*self._as_user, initdb, "data", "--no-sync", *options]
        subprocess.run(command, cwd=self._folder, check=True, capture_output=True)
        (self._folder / "data" / "pg_hba.conf").write_text("host all all all scram-sha-256\n")
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self._folder)

    def url(self, name="postgres"):
        return f"postgresql://sia:{self._password}@{self._host}:{self.port}/{name}"

    def create(self, name=None):
        """The URL of a new, empty database."""
        name = name or f"test{next(self._numbers)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        server = [program("postgres"), "-D", "data", "-k", "", "-h", self._host, "-p", self.port]
        with (self._folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [*self._prefix, *self._as_user, *map(str, server)],
                cwd=self._folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        eventually(lambda: succeeds(lambda: psycopg.connect(self.url()), psycopg.Error)).close()

    def family(self):
        server = psutil.Process(self.process.pid)
        return [server, *server.children()]

    def kill(self):
        """As in a crash: every process at once, with nothing written."""
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGSTOP)
            family = self.family()
            for each in family:
                with suppress(psutil.NoSuchProcess):
                    each.kill()
            self.process.wait()
            psutil.wait_procs(family, 10)
