"""Restore into an empty folder or an empty database. Until the last step there is no installation there."""

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from fairhall._internal.files import sync_folder, write_private
from fairhall._internal.refusals import Malformed, Refusal
from fairhall._internal.settings import Settings
from fairhall._internal.store.backup import loading, replaying, sets
from fairhall._internal.store.backup.envelope import Reader
from fairhall._internal.store.install import migrate
from fairhall._internal.store.install.cluster import OWNER_ROLE, RESTORE_DRAFT, SERVER_ROLE, Cluster
from fairhall._internal.store.secrets import keys

_ACCESS, _DATA = "cluster.json", "postgres"


@dataclass(frozen=True)
class Restored:
    as_of: datetime
    settings: Settings
    warnings: list[str]


def restore(
    settings: Settings, path: Path, passphrase: str, server_password: str | None, progress: Callable[[], None]
) -> Restored:
    """From a file that `fairhall backup` wrote."""
    with _explained(path), path.open("rb") as file:
        reader = Reader(file, passphrase)
        manifest = loading.examine(reader)
        settings = _as_backed_up(settings, demo=manifest.demo)
        if settings.database_url is None:
            with _new_installation(settings, manifest.key_file) as draft, draft.in_use():
                migrate.make_private_database(draft)
                url, password = draft.url(OWNER_ROLE), draft.password(SERVER_ROLE)
                with loading.loaded(reader, manifest, url, password, progress) as left_out:
                    pass
        else:
            _require_no_other_key(settings.key_path, manifest.key_file)
            url = settings.database_url.get_secret_value()
            with loading.loaded(reader, manifest, url, server_password, progress) as left_out:
                # Before the commit, so the data is never without it.
                _write_key(settings.key_path, manifest.key_file)
    warnings = [f"The table {table} is not Fairhall's, and was left out." for table in left_out]
    return Restored(manifest.taken_at, settings, warnings)


def restore_folder(
    settings: Settings, folder: Path, ask_passphrase: Callable[[], str], progress: Callable[[], None]
) -> Restored:
    """From the newest set of automatic backups."""
    if settings.database_url is not None:
        raise Refusal(
            "needs-data-dir",
            "Restore a backup folder with --data-dir. From there, fairhall backup makes a file for any database.",
        )
    settings = _as_backed_up(settings, demo=False)
    with _explained(folder):
        one = sets.newest(folder)
        try:
            secret = sets.unlock(one, ask_passphrase)
            about = sets.read_about(one, secret)
            with (
                _new_installation(settings, about.key_file) as draft,
                replaying.replayed(one, secret, about, draft, progress) as (db, reached),
            ):
                migrate.migrate_private(draft)
                with db.transaction():
                    loading.hold(db, reached.as_of)
        except Refusal as refusal:
            older = [other for other in sets.listed(one.parent) if other < one and sets.is_whole(other)]
            if refusal.code in ("backup-damaged", "cluster") and older:
                raise Malformed(refusal.code, f"{refusal.sentence} Try the one before: {older[-1]}") from None
            raise
    return Restored(reached.as_of, settings, [reached.shortfall] if reached.shortfall else [])


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Malformed(
            "restore-failed", f"Nothing was restored: {error.filename or path}: {error.strerror or error}."
        ) from None


def _as_backed_up(settings: Settings, *, demo: bool) -> Settings:
    if settings.demo and not demo:
        raise Refusal("real-data", "This is a real installation's backup, so --demo is refused.")
    return settings.model_copy(update={"demo": demo})


@contextmanager
def _new_installation(settings: Settings, key_file: str) -> Iterator[Cluster]:
    """The block fills a draft and stops it. If it ends well, the draft becomes the folder's cluster."""
    folder = settings.folder
    _require_empty(settings)
    _require_no_other_key(settings.key_path, key_file)
    with _drafted(settings) as draft:
        yield draft
        draft.require_stopped()
        _require_empty(settings)  # A server may have been started here meanwhile.
        _write_key(settings.key_path, key_file)
        for name in (_ACCESS, _DATA):  # The last of these is what makes it an installation.
            (draft.folder / name).replace(folder / name)
            sync_folder(folder)


@contextmanager
def _drafted(settings: Settings) -> Iterator[Cluster]:
    """A cluster inside the folder, which may be a disk of its own. One that a killed restore left is thrown away."""
    folder, is_new = settings.folder, not settings.folder.exists()
    draft = Cluster(folder / RESTORE_DRAFT, settings.postgres_bin)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refusal("not-empty", f"Another restore is at work in {folder}.") from None
        draft.stop()
        draft.require_stopped()
        try:
            if draft.folder.exists() and not (folder / _DATA).exists():
                (folder / _ACCESS).unlink(missing_ok=True)
            shutil.rmtree(draft.folder, ignore_errors=True)
            yield draft
        finally:
            draft.stop()
            shutil.rmtree(draft.folder, ignore_errors=True)
            if is_new:
                with suppress(OSError):
                    folder.rmdir()
    finally:
        os.close(lock)


def _require_empty(settings: Settings) -> None:
    """The key file may be there already. So may the passwords of a restore that was killed at its last step."""
    folder = settings.folder
    found = {entry for entry in folder.iterdir() if entry != settings.key_path} if folder.exists() else set()
    allowed = {"lost+found", RESTORE_DRAFT, *([_ACCESS] if folder / RESTORE_DRAFT in found else [])}
    if others := sorted(entry.name for entry in found if entry.name not in allowed):
        raise Refusal(
            "not-empty", f"{folder} is not empty: it holds {others[0]}. Name a new folder in --data-dir."
        )


def _require_no_other_key(key_path: Path, key_file: str) -> None:
    """A key file from after the backup has every key that the backup needs, and is kept."""
    if not key_path.exists():
        return
    there, saved = keys.load(key_path), keys.parse(key_file, "The backup's key file")
    if saved.continues(there) and not there.continues(saved):
        raise Refusal("old-key-file", f"{key_path} is from before a rotation. Name a new file in --key-file.")
    if not there.continues(saved):
        raise Refusal(
            "wrong-key-file", f"{key_path} holds another installation's keys. Name a new file in --key-file."
        )


def _write_key(key_path: Path, key_file: str) -> None:
    write_private(key_path, key_file)
    _require_no_other_key(key_path, key_file)
