"""Which of the key file's keys is in use. The database says, so that all nodes change together."""

from contextlib import suppress
from pathlib import Path

from fairhall._internal.proof.keyring import KeyChange, Keyring
from fairhall._internal.refusals import Refusal
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.secrets import keys as key_files
from fairhall._internal.store.secrets.keys import Keys
from fairhall._internal.store.sql import Query

_STATEMENTS = Query[bytes]("SELECT statement FROM key_changes ORDER BY number")


async def follow(db: Reader, keys: Keys, path: Path) -> Keyring:
    """Catch up with any rotation, or refuse if the key file lacks its key."""
    statements = await db.all(_STATEMENTS())
    if len(statements) > len(keys.ring.changes):
        reread(keys, path)
        if not keys.follow(list(map(KeyChange.checked, statements))):
            raise Refusal(
                "old-key-file",
                f"The keys have been rotated, and {path} lacks the new one. Copy the new key file here.",
            )
    return keys.ring


def reread(keys: Keys, path: Path) -> None:
    """A file that is being copied into place may be missing or half written. The next look will find it whole."""
    with suppress(Refusal):
        keys.learn(key_files.load(path))
