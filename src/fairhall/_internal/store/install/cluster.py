"""The private PostgreSQL cluster in a data folder.

Any number of commands share it. Each holds `use.lock` shared while it works, and takes `start.lock`
to start or stop it. The kernel drops both locks when a process dies, so `kill -9` strands nothing.

PostgreSQL itself inherits a third lock, `postmaster.lock`, and so holds it until its last process has ended.
Its own guards are a process id and shared memory, and neither can be seen from another container. A second
postmaster started from there would ruin the files that the first is using.
"""

import fcntl
import json
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import psutil

from fairhall._internal.files import sync_folder, write_private
from fairhall._internal.refusals import Unavailable
from fairhall._internal.store.install import programs

OWNER_ROLE = "fairhall_owner"
SERVER_ROLE = "fairhall_server"
DATABASE = "fairhall"
RESTORE_DRAFT = "restore.draft"

_PATIENCE_SECONDS = 120
# Backends keep the lock for a moment after their postmaster is killed, and must not be taken for a live server.
_LOCK_WAIT_SECONDS = 7

# Given on the command line, so that no edit of postgresql.conf can open the cluster or weaken a commit.
_OPTIONS = (
    "-c listen_addresses=127.0.0.1 -c unix_socket_directories= "
    "-c fsync=on -c synchronous_commit=on -c full_page_writes=on "
    "-c max_connections=400 "
    # A backup that has stalled loses its slot at this size, and so cannot fill the data's disk with log.
    "-c max_slot_wal_keep_size=1GB"
)
# With no archive to restore from, PostgreSQL replays pg_wal. An operator's own archive belongs to the original.
_RECOVERY_OPTIONS = "-c restore_command=false -c hot_standby=off -c archive_mode=off"
_MOST_LOG_BYTES = 10 * 2**20


class Cluster:
    def __init__(self, folder: Path, postgres_bin: Path | None = None) -> None:
        self.folder = folder
        self._postgres_bin = postgres_bin
        self.data = folder / "postgres"
        self._access_file = folder / "cluster.json"
        self._log = folder / "postgres.log"
        self._postmaster_lock = folder / "postmaster.lock"

    @property
    def exists(self) -> bool:
        return os.path.exists(self.data / "PG_VERSION")  # noqa: PTH110 (Path.exists raises on a closed folder.)

    def draft(self, name: str) -> "Cluster":
        """Another cluster, inside this one's folder."""
        return Cluster(self.folder / name, self._postgres_bin)

    def program(self, name: str) -> Path:
        return programs.find(self._postgres_bin, int((self.data / "PG_VERSION").read_text())) / name

    def password(self, role: str) -> str:
        return str(self._access()["passwords"][role])

    def url(self, role: str, database: str = DATABASE) -> str:
        return f"postgresql://{role}:{self.password(role)}@127.0.0.1:{self._access()['port']}/{database}?sslmode=disable"

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Make and start the cluster if need be. The last user to leave stops it."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            use_lock = (self.folder / "use.lock").open("a")
        except OSError as error:
            raise Unavailable("data-dir", f"Cannot use {self.folder} for data: {error.strerror}.") from None
        with use_lock:
            try:
                fcntl.flock(use_lock, fcntl.LOCK_SH)
                self.ensure_running()
                yield
            finally:
                with self._alone(), suppress(BlockingIOError):
                    fcntl.flock(use_lock, fcntl.LOCK_UN)
                    fcntl.flock(use_lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    self.stop()

    def ensure_running(self) -> None:
        with self._alone():
            if not self.exists:
                self._create()
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while self._status() != "ready":
                if time.monotonic() > deadline:
                    raise self._failure("PostgreSQL did not become ready")
                if self.postmaster() is None:
                    self._start()
                time.sleep(0.02)
            # A postmaster that has just died does not answer either, which is no fault of the network.
            if not _answers(self._access()["port"]):
                time.sleep(0.5)
                if self._status() == "ready" and not _answers(self._access()["port"]):
                    raise self._elsewhere("on a network that this command cannot reach")

    def recover(self, passwords: dict[str, str]) -> None:
        """Start from a base backup and its log, which are in `data`, and wait for as long as the replay takes."""
        write_private(self._access_file, json.dumps({"port": 0, "passwords": passwords}), replace=True)
        (self.data / "recovery.signal").touch()
        self._start(_RECOVERY_OPTIONS)
        while self._status() != "ready":
            if self.postmaster() is None:
                raise self._failure("PostgreSQL could not replay the backup")
            time.sleep(0.05)

    def rotate_log(self) -> None:
        """PostgreSQL keeps the file open for appending, so it is copied and emptied, and not renamed."""
        with suppress(OSError):
            if self._log.stat().st_size > _MOST_LOG_BYTES:
                with self._alone(), self._log.open("r+b") as log:
                    if (size := log.seek(0, os.SEEK_END)) > _MOST_LOG_BYTES:
                        log.seek(max(0, size - 2 * _MOST_LOG_BYTES))
                        self._log.with_suffix(".log.1").write_bytes(log.read())
                        log.truncate(0)

    def postmaster(self) -> psutil.Process | None:
        """The live server, if any. Its pid file outlasts a crash, and the number may since be another's."""
        with suppress(FileNotFoundError, IndexError, ValueError, psutil.Error):
            process = psutil.Process(int(self._pid_lines()[0]))
            if process.name() in ("postgres", "postmaster") and self._works_here(process):
                return process
        return None

    def _works_here(self, process: psutil.Process) -> bool:
        try:
            return self.data.samefile(process.cwd())
        except psutil.AccessDenied:
            # Root in a container may not read another user's working folder. The pid file has the start time.
            return abs(process.create_time() - int(self._pid_lines()[2])) < 5

    def _status(self) -> str | None:
        with suppress(FileNotFoundError, IndexError):
            return self._pid_lines()[7].strip() if self.postmaster() else None
        return None

    def _pid_lines(self) -> list[str]:
        return (self.data / "postmaster.pid").read_text().splitlines()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with (self.folder / "start.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _take_files(self, lock: IO[str]) -> bool:
        """Lock the cluster's files. False if a postmaster that this process can see has them."""
        deadline = time.monotonic() + _LOCK_WAIT_SECONDS
        while self.postmaster() is None:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if not self._runs_without_lock():
                    return True
            if time.monotonic() > deadline:
                raise self._elsewhere("in a process that this command cannot see")
            time.sleep(0.05)
        return False

    def _runs_without_lock(self) -> bool:
        """A postmaster that release b6ff19e started has no lock, but it keeps the log open for writing."""
        return (
            (self.data / "postmaster.pid").exists()
            and _lease_is_refused(self._log)
            # A network file system may refuse every lease, and a crashed cluster must still start there.
            and not _lease_is_refused(self.data / "PG_VERSION")
        )

    def _elsewhere(self, where: str) -> Unavailable:
        return Unavailable(
            "cluster-elsewhere",
            f"PostgreSQL is already running on {self.folder}, {where}, probably in another container. "
            "Run this command there, or stop that PostgreSQL first.",
        )

    def _access(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._access_file.read_text()))
        except (OSError, ValueError):
            raise Unavailable("data-dir", f"{self._access_file} is missing or damaged.") from None

    def _create(self) -> None:
        initdb = programs.find(self._postgres_bin) / "initdb"
        passwords = {role: secrets.token_urlsafe(24) for role in (OWNER_ROLE, SERVER_ROLE)}
        write_private(self._access_file, json.dumps({"port": 0, "passwords": passwords}), replace=True)
        # A start that is killed half way leaves only a draft, which the next start throws away.
        for abandoned in self.folder.glob("postgres.draft-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = self.folder / f"postgres.draft-{secrets.token_hex(4)}"
        draft.mkdir(mode=0o700)
        reader, writer = os.pipe()
        with os.fdopen(writer, "w") as pipe:
            pipe.write(passwords[OWNER_ROLE])
        with os.fdopen(reader) as password:
            if os.geteuid() == 0:
                user = _unprivileged_user()
                os.chown(draft, user.pw_uid, user.pw_gid)
                os.fchown(reader, user.pw_uid, user.pw_gid)
            options = [f"--username={OWNER_ROLE}", f"--pwfile=/dev/fd/{reader}", "--auth=scram-sha-256"]
            options += ["--encoding=UTF8", "--locale=C", "--data-checksums", "--no-instructions"]
            if not self._run(initdb, draft, options, password.fileno()):
                raise self._failure("PostgreSQL could not make a cluster")
        draft.rename(self.data)
        sync_folder(self.folder)

    def _start(self, more_options: str = "") -> None:
        # Closing this copy leaves the lock with PostgreSQL. Unlocking it would take it from PostgreSQL too.
        with self._postmaster_lock.open("a") as lock:
            if self._take_files(lock):
                self._launch(lock, f"{_OPTIONS} {more_options}")

    def _launch(self, lock: IO[str], settings: str) -> None:
        pg_ctl = self.program("pg_ctl")
        # PostgreSQL would take a zombie or a reused pid for a live server. It still refuses to start
        # while backends of the dead server hold its shared memory, hence the repeated tries.
        (self.data / "postmaster.pid").unlink(missing_ok=True)
        for _ in range(20):
            access = self._access()
            port = _free_port(access["port"])
            if port != access["port"]:
                write_private(self._access_file, json.dumps(access | {"port": port}), replace=True)
            options = ["start", "--silent", f"--timeout={_PATIENCE_SECONDS}", "-o", f"-p {port} {settings}"]
            if self._run(pg_ctl, self.data, options, lock.fileno()) or self.postmaster():
                return
            time.sleep(0.25)
        raise self._failure("PostgreSQL did not start")

    def stop(self) -> None:
        if (process := self.postmaster()) is None:
            return
        with suppress(psutil.NoSuchProcess):
            process.send_signal(signal.SIGINT)  # PostgreSQL's fast, clean shutdown.
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self.postmaster() and time.monotonic() < deadline:
            time.sleep(0.02)

    def require_stopped(self) -> None:
        """Call it before moving or deleting the files. `stop` cannot reach a postmaster in another container."""
        if self.exists:
            with self._postmaster_lock.open("a") as lock:
                if not self._take_files(lock):
                    raise self._failure("PostgreSQL did not stop")

    def _run(self, program: Path, data: Path, options: list[str], *descriptors: int) -> bool:
        """Run a PostgreSQL program in a session of its own, where Ctrl-C does not reach it."""
        folder = os.open(data, os.O_RDONLY)
        path, owner = str(data), {}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root, and its user may not pass through the folders above.
            # An open descriptor lets it in without loosening any of them.
            status = data.stat()
            if status.st_uid == 0:
                user = _unprivileged_user()
                for copied in (data, *data.rglob("*")):
                    os.chown(copied, user.pw_uid, user.pw_gid, follow_symlinks=False)
                status = data.stat()
            owner = {"user": status.st_uid, "group": status.st_gid, "extra_groups": []}
            path = f"/proc/self/fd/{folder}"
        launch: dict[str, Any] = {"cwd": "/", "pass_fds": (folder, *descriptors), **owner}
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith(("PG", "FAIRHALL_"))
        }
        try:
            with self._log.open("a") as log:
                ended = subprocess.run(
                    [program, "-D", path, *options],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=environment | {"LC_ALL": "C"},
                    start_new_session=True,
                    **launch,
                )
        except PermissionError:
            raise Unavailable(
                "no-postgresql", f"PostgreSQL's user may not run {program}. Install it where all users can."
            ) from None
        finally:
            os.close(folder)
        return ended.returncode == 0

    def _failure(self, what: str) -> Unavailable:
        lines = self._log.read_text(errors="replace").splitlines()[-20:]
        cause = next((line for line in reversed(lines) if "FATAL" in line or "error" in line), "")
        return Unavailable("cluster", f"{what}. See {self._log}. {cause}".strip())


def _unprivileged_user() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")


def _lease_is_refused(path: Path) -> bool:
    """Linux refuses a read lease on a file that a process, in any container, has open for writing."""
    if sys.platform == "linux":
        with suppress(OSError), path.open() as file:
            # A writer that came during the lease would be announced by SIGIO, which kills. SIGURG is ignored.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            try:
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except BlockingIOError:
                return True
    return False


def _answers(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=5):
        return True
    return False


def _free_port(preferred: int) -> int:
    """The same port again if it is free, so that running commands find a restarted server."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", preferred))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
