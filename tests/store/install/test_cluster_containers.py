"""A data folder that two containers share never gets a second postmaster."""

import subprocess

import httpx
import pytest

from fairhall._internal.store.install.cluster import RESTORE_DRAFT, Cluster
from tests.promises import releases
from tests.support.files import ROOT
from tests.support.servers.server import FAIRHALL, Server, refusal_line, run

pytestmark = pytest.mark.deployment

CONTAINER = ("unshare", "--pid", "--ipc", "--net", "--mount-proc", "--fork")
PASSPHRASE = "play-money-only"


@pytest.fixture(autouse=True)
def _namespaces():
    try:
        subprocess.run([*CONTAINER, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("This user may not make namespaces with unshare.")


def refused(cluster, *arguments, container=CONTAINER):
    """The refusal of a command in another container, which must leave the cluster's postmaster as it was."""
    pid_file = cluster.folder / "postgres" / "postmaster.pid"
    before = pid_file.read_text().splitlines()[:3]
    ended = run(*arguments, command=(*container, *FAIRHALL), backup_passphrase=PASSPHRASE)
    assert pid_file.read_text().splitlines()[:3] == before, "A second postmaster was started."
    assert refusal_line(ended).endswith("[cluster-elsewhere]")
    return ended.stderr


@pytest.fixture
def cluster_to_stop(tmp_path):
    cluster = Cluster(tmp_path / "data")
    yield cluster
    cluster.stop()


def test_a_backup_from_another_container_is_refused_even_once_the_server_is_killed(cluster_to_stop, tmp_path):
    cluster = cluster_to_stop
    backup = ("backup", tmp_path / "backup", "--data-dir", cluster.folder)
    with Server("--demo", "--data-dir", cluster.folder) as server:
        # With the log rotated away, nothing but the lock shows that PostgreSQL is running.
        (cluster.folder / "postgres.log").rename(tmp_path / "postgres.log.1")
        assert "a process that this command cannot see" in refused(cluster, *backup)
        assert "a network that" in refused(cluster, *backup, container=("unshare", "--net"))
        assert httpx.get(f"{server.url}/healthz", trust_env=False).status_code == 200
        server.kill()
        assert "another container" in refused(cluster, *backup)
    assert run("audit", "--data-dir", cluster.folder).returncode == 0
    assert cluster.postmaster() is None

    with_loopback = ("unshare", "--pid", "--ipc", "--mount-proc", "--fork", *FAIRHALL)
    assert run(*backup, command=with_loopback, backup_passphrase=PASSPHRASE).stdout.startswith("Wrote")


def test_a_postmaster_that_the_first_release_left_without_a_lock_is_noticed(cluster_to_stop, tmp_path):
    cluster = cluster_to_stop
    with Server(
        "--demo", "--data-dir", cluster.folder, command=releases.command("b6ff19e", tmp_path)
    ) as server:
        server.kill()
    assert not (cluster.folder / "postmaster.lock").exists()
    refused(cluster, "audit", "--data-dir", cluster.folder)

    cluster.postmaster().kill()  # Its pid file stays, and must not be taken for a live server's.
    assert run("audit", "--data-dir", cluster.folder).returncode == 0


def test_a_restore_does_not_delete_a_draft_whose_postmaster_is_in_another_container(tmp_path):
    draft = Cluster(tmp_path / RESTORE_DRAFT)
    with draft.in_use():
        refused(draft, "restore", ROOT / "tests/promises/b6ff19e/demo.backup", "--data-dir", tmp_path)
