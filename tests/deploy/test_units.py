"""The systemd units. No test has a running systemd, so their commands are run as it would run them."""

import re
import shlex
import shutil
import subprocess
import time

import httpx
import pytest

from tests.support.files import ROOT
from tests.support.servers import metrics
from tests.support.servers.postgres import url_of
from tests.support.servers.server import FAIRHALL, Server, refusal_line, run

pytestmark = pytest.mark.deployment

DEPLOY = ROOT / "deploy"
UNITS = sorted([*DEPLOY.glob("fairhall*.service"), *DEPLOY.glob("fairhall*.timer")])


def setting(unit, name):
    [value] = re.findall(rf"^{name}=(.*)$", (DEPLOY / unit).read_text(), re.MULTILINE)
    return value


@pytest.fixture
def machine(tmp_path):
    """One folder stands for /opt/fairhall, the credentials' folder and /var/lib."""
    (tmp_path / "bin").mkdir()
    (program := tmp_path / "bin" / "fairhall").write_text(f'#!/bin/sh\nexec {shlex.join(FAIRHALL)} "$@"\n')
    program.chmod(0o755)
    return tmp_path


def configure(machine, url, key_file):
    (machine / "settings.toml").write_text(f'database_url = "{url}"\ndemo = true\n')
    shutil.copy(key_file, machine / "keys.json")


def command(machine, unit):
    specifiers = {"%d": machine, "%S": machine, "%i": 0, "%%": "%", "$$": "$", "/opt/fairhall": machine}
    line = re.sub(
        r"%.|\$\$|/opt/fairhall", lambda found: str(specifiers[found[0]]), setting(unit, "ExecStart")
    )
    return shlex.split(line)


def start(machine, unit):
    return run(command=command(machine, unit))


def is_restarted(ended):
    assert setting("fairhall@.service", "Restart") == "always"
    return str(ended.returncode) not in setting("fairhall@.service", "RestartPreventExitStatus").split()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed.")
def test_systemd_accepts_them(machine):
    for unit in UNITS:
        (machine / unit.name).write_text(unit.read_text().replace("/opt/fairhall", str(machine)))
    names = [machine / unit.name.replace("@", "@8001") for unit in UNITS]
    ended = subprocess.run(["systemd-analyze", "verify", *names], capture_output=True, text=True)
    assert ended.returncode == 0 and "fairhall" not in ended.stderr, ended.stderr


def test_the_steps_leave_a_node_able_to_read_the_databases_authority_and_no_secret(machine):
    """A node is a user of its own, and has only the rights that everyone has."""
    steps = re.search(
        r"## Setting up.*?```sh\n(.*?)```", (ROOT / "docs/operating/deploying.md").read_text(), re.DOTALL
    )[1]
    folder = machine / "etc"
    script = "\n".join(line for line in steps.splitlines() if "/etc/fairhall" in line)
    script = script.replace("/etc/fairhall", str(folder)).replace("/opt/fairhall", str(machine))
    (machine / "ca.crt").touch(0o600)
    subprocess.run(["sh", "-ec", script], cwd=machine, umask=0o077, check=True)
    modes = {path.name: path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())}
    assert modes == {"etc": 0o755, "ca.crt": 0o644, "keys.json": 0o600, "settings.toml": 0o600}


def test_every_timer_names_its_zone():
    zones = {
        unit.stem: setting(unit.name, "OnCalendar").split()[-1] for unit in UNITS if unit.suffix == ".timer"
    }
    assert zones == dict.fromkeys(
        ("fairhall-audit", "fairhall-routine-audit", "fairhall-backup"), "America/Vancouver"
    )


async def test_the_nightly_backup_and_audit_run_and_their_ages_start_again(new_world, machine):
    world = await new_world(served=True)
    configure(machine, world.database.url, world.database.key_file)
    (machine / "backup-passphrase").write_text("two words, $1 and a 'quote'\n")
    (backups := machine / setting("fairhall-backup.service", "StateDirectory")).mkdir()

    def age(of):
        [found] = (
            one for one in metrics.families(world.server.url) if one.name == f"fairhall_{of}_age_seconds"
        )
        return found.samples[0].value

    for job in ("backup", "audit"):
        before = age(job)
        ended = start(machine, f"fairhall-{job}.service")
        assert ended.returncode == 0, ended.stderr
        assert age(job) < before
    assert "This routine audit checked" in start(machine, "fairhall-routine-audit.service").stdout

    [file] = backups.iterdir()
    assert re.fullmatch(r"[A-Z][a-z]{2}\.backup", file.name)
    # The target is looked at only once the whole file has been authenticated.
    opened = run("restore", file, "--data-dir", machine, backup_passphrase="two words, $1 and a 'quote'")
    assert refusal_line(opened).endswith("[not-empty]")


def test_a_node_that_starts_before_its_database_waits_for_it(machine, new_postgres):
    database = new_postgres()
    configure(machine, url_of(database), database.key_file)
    with subprocess.Popen(command(machine, "fairhall@.service"), stderr=subprocess.PIPE, text=True) as node:
        try:
            assert "Cannot connect to the database" in node.stderr.readline()
            database.start()
            assert any("Fairhall is ready" in line for line in node.stderr)
        finally:
            node.kill()


async def test_a_node_older_than_the_schema_drains_and_stops_and_is_not_started_again(world, machine):
    revision = await world.owner.fetchval("SELECT version_num FROM alembic_version")
    with Server("--demo", *world.database.flags, drain_seconds=2) as server:
        await world.owner.execute("UPDATE alembic_version SET version_num = '9999'")
        with httpx.Client(base_url=server.url, trust_env=False, timeout=30) as http:
            while (health := http.get("/healthz")).is_success:
                time.sleep(0.05)
            assert health.json()["code"] == "stopping"
            assert http.get("/api/v1/holdem").is_success
        server.process.wait(30)
        assert not is_restarted(server.process)
        assert server.log.endswith("Upgrade Fairhall. [database-newer]\n")

    configure(machine, world.database.url, world.database.key_file)
    ended = start(machine, "fairhall@.service")
    assert refusal_line(ended).endswith("[database-newer]") and not is_restarted(ended)
    await world.owner.execute("UPDATE alembic_version SET version_num = $1", revision)
