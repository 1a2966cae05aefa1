"""Servers that the tests start for themselves."""

import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from hosts import wait_until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def postgres_folder():
    on_path = [Path(found).resolve()] if (found := shutil.which("initdb")) else []
    found = [*on_path, *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((path.parent for path in found if path.with_name("postgres").exists()), None)


@pytest.fixture(scope="session")
def postgres():
    """`postgres()` gives the URL of a new, empty database."""
    if not (programs := postgres_folder()):
        pytest.skip("PostgreSQL is not installed: there is no initdb on PATH or in /usr/lib/postgresql/*/bin")
    psycopg = pytest.importorskip("psycopg", reason="PostgreSQL's driver is missing: install the `cluster` extra")
    # Not under pytest's own folder, which is closed to other users.
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder, open(Path(folder, "log"), "w") as log:
        options = {"cwd": folder, "stdout": log, "stderr": log}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            user = pwd.getpwnam("nobody")
            os.chown(folder, user.pw_uid, user.pw_gid)
            options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        initdb = [programs / "initdb", "-D", "data", "-U", "grade", "-A", "trust", "-E", "UTF8", "--locale=C", "-N"]
        assert subprocess.run(initdb, check=False, **options).returncode == 0, Path(log.name).read_text()
        port, numbers = free_port(), itertools.count()
        address = f"postgresql://grade@127.0.0.1:{port}"
        server = subprocess.Popen(
            [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"], **options
        )

        def connect():
            assert server.poll() is None, Path(log.name).read_text()
            try:
                return psycopg.connect(f"{address}/postgres", autocommit=True)
            except psycopg.OperationalError:
                return None

        def new_database():
            name = f"test{next(numbers)}"
            admin.execute(f"CREATE DATABASE {name}")
            return f"{address}/{name}"

        try:
            with wait_until(connect) as admin:
                yield new_database
        finally:
            server.send_signal(signal.SIGINT)  # its fast shutdown
            server.wait()


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path, monkeypatch):
    """An empty gradebook's location, of each kind. It is also the `grade` command's default."""
    location = request.getfixturevalue("postgres")() if request.param == "postgres" else str(tmp_path / "grades.db")
    monkeypatch.setenv("GRADE_DB", location)
    return location
