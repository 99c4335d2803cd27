"""Keep a data folder in a form that any machine can open, and make the folder again from that.

PostgreSQL's own files open only under the major version and the kind of processor that wrote them. So the database
is kept as SQL, schema and all, beside the folder's other files. None of Fairhall's code takes part in putting the
folder together again, so what today's code opens is laid out as the release left it.
"""

import json
import lzma
import os
import pwd
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
from psycopg import sql

from tests.promises.clock import Clock

_OWNER, _SERVER = "fairhall_owner", "fairhall_server"
_FILES = ("cluster.json", "keys.json")
# These are psql's own commands, and a setting that PostgreSQL 15 and 16 do not have.
_NOT_PORTABLE = re.compile(r"^(\\(un)?restrict \w+|SET transaction_timeout = 0;)\n", re.MULTILINE)


def owner_url(folder):
    access = json.loads((folder / "cluster.json").read_bytes())
    return f"postgresql://{_OWNER}:{access['passwords'][_OWNER]}@127.0.0.1:{access['port']}/fairhall"


def keep(folder, kept):
    """The folder's PostgreSQL must be running."""
    kept.mkdir()
    for name in _FILES:
        shutil.copyfile(folder / name, kept / name)
    dump = [_program("pg_dump"), "--rows-per-insert=100", owner_url(folder)]
    text = subprocess.run(dump, stdout=subprocess.PIPE, check=True).stdout.decode()
    (kept / "database.sql.xz").write_bytes(lzma.compress(_NOT_PORTABLE.sub("", text).encode()))
    with psycopg.connect(owner_url(folder)) as connection:
        [(identifier,)] = connection.execute("SELECT system_identifier FROM pg_control_system()")
    (kept / "system-identifier").write_text(f"{identifier}\n")


@contextmanager
def rebuilt(kept, folder):
    """Gives the owner's URL, for changes before Fairhall first sees the folder. It is whole when the block ends."""
    folder.mkdir(mode=0o700)
    for name in _FILES:
        shutil.copyfile(kept / name, folder / name)
        (folder / name).chmod(0o600)
    passwords = json.loads((kept / "cluster.json").read_bytes())["passwords"]
    # PostgreSQL does not run as root, and its user may not be able to reach `folder`.
    with tempfile.TemporaryDirectory(prefix="fairhall-kept-", dir="/tmp") as temporary:
        yard, data = Path(temporary), Path(temporary) / "postgres"
        _make_cluster(data, passwords[_OWNER], int((kept / "system-identifier").read_text()))
        options = f"-k {yard} -c listen_addresses= -c fsync=off"
        _run("pg_ctl", data, "start", "--log", yard / "log", "-o", options)
        try:
            url = f"postgresql://{_OWNER}:{passwords[_OWNER]}@/fairhall?host={yard}"
            with psycopg.connect(url, dbname="postgres", autocommit=True) as connection:
                role = sql.SQL("CREATE ROLE {} LOGIN PASSWORD {}")
                connection.execute(role.format(sql.Identifier(_SERVER), passwords[_SERVER]))
                connection.execute("CREATE DATABASE fairhall")
            with psycopg.connect(url) as connection:
                connection.execute(lzma.decompress((kept / "database.sql.xz").read_bytes()))
            yield url
        finally:
            _run("pg_ctl", data, "stop")
        shutil.move(data, folder / "postgres")


def upgradable(kept, work):
    """Rebuilds a kept folder as `work / "data"`, with its clock stopped. Gives the flags to serve it."""
    with rebuilt(kept, work / "data") as url:
        clock = Clock(lambda: url)
        clock.install()
        clock.stop_at(json.loads((kept / "facts.json").read_bytes())["kept_at"])
    return ["--config", shutil.copy(kept / "settings.toml", work)]


def _make_cluster(data, password, identifier):
    (password_file := data.with_name("password")).write_text(password)
    if account := _account():
        for path in (data.parent, password_file):
            os.chown(path, account["user"], account["group"])
    options = [f"--username={_OWNER}", f"--pwfile={password_file}", "--auth=scram-sha-256"]
    _run("initdb", data, *options, "--encoding=UTF8", "--locale=C", "--data-checksums", "--no-sync")
    # Fairhall holds a database that it finds in another cluster, so the new one takes the old one's identifier. That
    # is the first field of the control file, whose checksum pg_resetwal then mends.
    with (data / "global" / "pg_control").open("r+b") as control:
        control.write(identifier.to_bytes(8, sys.byteorder, signed=True))
    _run("pg_resetwal", data, "--force")


def _program(name):
    """From the newest PostgreSQL. Debian and Red Hat keep these programs off the path."""
    found = [*Path("/usr").glob(f"lib/postgresql/*/bin/{name}"), *Path("/usr").glob(f"pgsql-*/bin/{name}")]
    return max(found, key=lambda path: float(re.search(r"[\d.]+", str(path))[0]), default=name)


def _account():
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _run(program, data, *options):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    ended = subprocess.run(
        [_program(program), "-D", data, *options],
        capture_output=True,
        text=True,
        cwd="/",
        env=environment | {"LC_ALL": "C"},
        **_account(),
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr
