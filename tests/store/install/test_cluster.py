import os
import signal
import stat
import time

import psutil
import psycopg
import pytest

from fairhall._internal.refusals import Unavailable
from fairhall._internal.store.install import programs
from fairhall._internal.store.install.cluster import OWNER_ROLE, Cluster

pytestmark = pytest.mark.deployment


def ask(cluster, query):
    with psycopg.connect(cluster.url(OWNER_ROLE, "postgres")) as connection:
        cursor = connection.execute(query)
        return cursor.fetchone()[0] if cursor.description else None


def test_it_is_private_and_durable_below_a_closed_folder_with_spaces_in_its_name(tmp_path):
    parent = tmp_path / "my hall's"
    parent.mkdir(mode=0o700)
    cluster = Cluster(parent / "data folder")
    with cluster.in_use():
        shown = [
            ask(cluster, f"SHOW {name}") for name in ("fsync", "listen_addresses", "unix_socket_directories")
        ]
        assert shown == ["on", "127.0.0.1", ""]
        assert cluster.postmaster().uids().real != 0
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            psycopg.connect(cluster.url(OWNER_ROLE, "postgres"), password="a guess")
    modes = [
        stat.S_IMODE(path.stat().st_mode)
        for path in (parent, cluster.folder, cluster.folder / "cluster.json")
    ]
    assert modes == [0o700, 0o700, 0o600]


def test_the_last_to_leave_stops_it(tmp_path):
    cluster = Cluster(tmp_path)
    first, second = cluster.in_use(), Cluster(tmp_path).in_use()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert ask(cluster, "SELECT 1") == 1
    assert cluster.postmaster() is None


def test_the_next_start_recovers_it_after_kill_9_though_its_pid_is_now_anothers(tmp_path):
    cluster = Cluster(tmp_path)
    with cluster.in_use():
        ask(cluster, "CREATE TABLE kept AS SELECT 42")
        postmaster = cluster.postmaster()
        postmaster.suspend()
        for process in [*postmaster.children(), postmaster]:
            process.send_signal(signal.SIGKILL)
        while postmaster.is_running() and postmaster.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.01)
    pid_file = tmp_path / "postgres" / "postmaster.pid"
    pid_file.write_text(pid_file.read_text().replace(str(postmaster.pid), str(os.getpid()), 1))
    with cluster.in_use():
        assert ask(cluster, "SELECT * FROM kept") == 42


def test_without_postgresql_it_names_the_command_to_run(monkeypatch, tmp_path):
    monkeypatch.setattr(programs, "_folders", lambda: [tmp_path])
    with (
        pytest.raises(Unavailable, match=r"not installed. Run: .* install .*postgresql"),
        Cluster(tmp_path).in_use(),
    ):
        pass
