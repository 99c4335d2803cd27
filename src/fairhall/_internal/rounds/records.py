"""Publish the records of rounds that have ended: one at a time, one wager's proof, or all of them as files."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path

from fairhall._internal.draws import merkle
from fairhall._internal.draws.merkle import BRANCH_LEAVES
from fairhall._internal.proof import encoding, removals
from fairhall._internal.proof.keyring import Keyring
from fairhall._internal.proof.record import Header, Json, Signed, WagerProof, canonical
from fairhall._internal.refusals import Malformed, NotFound, Refusal
from fairhall._internal.rounds import steps, witness_removals
from fairhall._internal.rounds.game import Game
from fairhall._internal.rounds.steps import RoundRow
from fairhall._internal.store.database import Store
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.secrets import key_changes
from fairhall._internal.store.sql import Query

_EVERY_PLACE = range(2**62)
_WAGER_COUNT = Query[int | None, int]("SELECT wager_count FROM rounds WHERE id = $1")
_ENDED_SINCE = Query[RoundRow, list[str], datetime | None](
    "SELECT * FROM rounds WHERE game = ANY ($1) AND ended_at >= coalesce($2::timestamptz, '-infinity') ORDER BY id"
)
_OTHER_GAMES = Query[str, list[str], datetime | None](
    """SELECT DISTINCT game FROM rounds
       WHERE game <> ALL ($1) AND ended_at >= coalesce($2::timestamptz, '-infinity') ORDER BY game"""
)


async def published(store: Store, games: Mapping[str, Game], round_id: int) -> Iterator[bytes]:
    row = await _ended(store.pool, round_id)
    return encoding.write_record(*await read(store.pool, store, games[row.game], row))


async def wager_count(db: Reader, round_id: int) -> int:
    return await db.first(_WAGER_COUNT(round_id)) or 0


async def prove(store: Store, games: Mapping[str, Game], round_id: int, serial: int) -> WagerProof:
    """It reads one branch of the tree, however many wagers the round has."""
    row = await _ended(store.pool, round_id)
    # Serials rise from 1, so none stands later than its own place.
    for branch in range((min(serial, row.wager_count or 0) - 1) // BRANCH_LEAVES, -1, -1):
        places = range(branch * BRANCH_LEAVES, (branch + 1) * BRANCH_LEAVES)
        wagers = list(await games[row.game].wagers(store.pool, store, round_id, places))
        serials = [wager["serial"] for wager in wagers]
        if serial in serials:
            place, leaves = serials.index(serial), [merkle.leaf_hash(canonical(wager)) for wager in wagers]
            path = merkle.path(leaves, place) + merkle.path(branches(row), branch)
            return WagerProof(
                **dict(signed(row)),
                wager=wagers[place],
                index=places[place],
                path=[step.hex() for step in path],
            )
        if serials[0] < serial:
            break
    raise NotFound("unknown-wager", f"No wager with serial {serial} was sealed in round {round_id}.")


async def export(
    store: Store,
    games: Mapping[str, Game],
    folder: Path,
    since: datetime | None,
    progress: Callable[[], None],
) -> dict[str, int]:
    """A record never changes, so one that is already in the folder is left alone. Returns how many each game has."""
    counts = dict.fromkeys(games, 0)
    async with store.snapshot() as tx:
        _write_key(folder, await key_changes.follow(tx, store.keys, store.settings.key_path))
        for statement in await witness_removals.statements(tx):
            _write(folder / removals.file_name(statement), [removals.write(statement).encode()])
        async for row in tx.stream(_ENDED_SINCE(list(games), since)):
            # A restored installation can use a round's id again, and the signature keeps the two apart.
            file = folder / row.game / f"{row.id:09}-{signed(row).signature[:8]}.json"
            _write(file, encoding.write_record(*await read(tx, store, games[row.game], row)))
            counts[row.game] += 1
            progress()
    return counts


async def left_out(store: Store, games: Mapping[str, Game], since: datetime | None) -> list[str]:
    """The other games that have records, which an export of these does not write."""
    async with store.snapshot() as tx:
        return await tx.all(_OTHER_GAMES(list(games), since))


def _write_key(folder: Path, ring: Keyring) -> None:
    """A key file from before a rotation is brought up to date."""
    pem, file = encoding.write_key(ring).encode(), folder / encoding.KEY_FILE
    if _write(file, [pem]) or file.read_bytes() == pem:
        return
    there = encoding.read_key(file.read_bytes())
    older, newer = sorted((list(there.by_id), list(ring.by_id)), key=len)
    if older != newer[: len(older)]:
        raise Refusal(
            "other-key", f"{folder} holds records that were signed with other keys. Use a new folder."
        )
    if len(there.changes) < len(ring.changes):
        _write(file, [pem], replace=True)


async def read(db: Reader, store: Store, game: Game, row: RoundRow) -> tuple[Signed, Iterable[Json]]:
    record = signed(row)
    return record, await game.wagers(db, store, row.id, _EVERY_PLACE) if record.header.seal else []


def branches(row: RoundRow) -> list[bytes]:
    joined = row.branches or b""
    return [joined[start : start + 32] for start in range(0, len(joined), 32)]


async def _ended(db: Reader, round_id: int) -> RoundRow:
    row = await db.first(steps.BY_ID(round_id))
    if row is None:
        raise NotFound("unknown-round", f"There is no round {round_id}.")
    if row.ended_at is None:
        raise Refusal("not-ended", f"Round {round_id} has not ended, so its seed is still secret.")
    return row


def signed(row: RoundRow) -> Signed:
    return Signed(header=Header.model_validate_json(row.header or ""), signature=(row.signature or b"").hex())


def _write(file: Path, pieces: Iterable[bytes], *, replace: bool = False) -> bool:
    """Whole or not at all. False if the file is already there."""
    draft = file.with_suffix(".draft")
    try:
        if file.exists() and not replace:
            return False
        file.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as opened:
            opened.writelines(pieces)
        draft.replace(file)
    except OSError as error:
        raise Malformed("unwritable", f"Cannot write {file}: {error.strerror}.") from None
    return True
