"""The steps that every round takes: commit, seal and reveal.

Dealing and drawing, the two steps between, are pure: see each game's module in `proof.games`.
The caller holds whatever lock makes it the round's only writer.
"""

import secrets
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from datetime import UTC, datetime
from hashlib import sha256

from fairhall._internal.draws.merkle import BRANCH_LEAVES, Tree
from fairhall._internal.ledger.posting import Origin
from fairhall._internal.proof.record import (
    SEED_BYTES,
    Chain,
    Header,
    Json,
    Result,
    Seal,
    canonical,
    commitment,
    key_id,
)
from fairhall._internal.store import trail
from fairhall._internal.store.database import Reader, Row, Tx, one
from fairhall._internal.store.keys import Keys

RESTORED = "The system was restored."

_SEAL_COLUMNS = ("root", "wager_count", "entropy", "entropy_source", "sealed_at")


@dataclass(frozen=True)
class Place:
    """Where a shared round stands in its stream."""

    stream: str
    epoch: int
    number: int


@dataclass(frozen=True)
class Round:
    """It holds the seed in the clear, so it never goes into an answer, an event or a log."""

    id: int
    game: str
    rule_version: int
    place: Place | None
    opened_at: datetime
    commitment: bytes
    seed: bytes = field(repr=False)
    seal: Seal | None = None
    ended_at: datetime | None = None

    @classmethod
    def from_row(cls, keys: Keys, row: Row) -> "Round":
        return cls(
            row["id"],
            row["game"],
            row["rule_version"],
            Place(row["stream"], row["epoch"], row["number"]) if row["stream"] else None,
            row["opened_at"],
            row["commitment"],
            keys.decrypt(row["seed_box"], _seed_place(row["commitment"])),
            row["sealed_at"] and _seal(*(row[column] for column in _SEAL_COLUMNS)),
            row["ended_at"],
        )

    @property
    def draw_inputs(self) -> tuple[bytes, bytes, bytes]:
        """The seed, the root and the closing entropy."""
        if self.seal is None:
            raise LookupError(f"Round {self.id} cannot be drawn before it is sealed.")
        return self.seed, bytes.fromhex(self.seal.root), bytes.fromhex(self.seal.entropy)


async def commit(
    tx: Tx,
    keys: Keys,
    game: str,
    rule_version: int,
    venue_id: int | None,
    at: datetime,
    stream: str | None = None,
) -> Round:
    """A shared round names its stream, and takes the next number in it."""
    place = await _next_place(tx, stream) if stream else None
    [round_] = await commit_all(tx, keys, game, rule_version, [venue_id], at, place)
    return round_


async def commit_all(
    tx: Tx,
    keys: Keys,
    game: str,
    rule_version: int,
    venue_ids: Sequence[int | None],
    at: datetime,
    place: Place | None = None,
) -> list[Round]:
    """One round for each venue named, each with a seed of its own."""
    seeds = {commitment(seed): seed for seed in (secrets.token_bytes(SEED_BYTES) for _ in venue_ids)}
    rows = await tx.fetch(
        """INSERT INTO rounds (venue_id, commitment, seed_box, game, rule_version, opened_at, stream, epoch, number)
           SELECT *, $4, $5, $6, $7, $8, $9 FROM unnest($1::bigint[], $2::bytea[], $3::bytea[])
           RETURNING commitment, id""",
        venue_ids,
        list(seeds),
        [keys.encrypt(seed, _seed_place(promise)) for promise, seed in seeds.items()],
        game,
        rule_version,
        at,
        *(astuple(place) if place else (None, None, None)),
    )
    ids = {row["commitment"]: row["id"] for row in rows}
    return [
        Round(ids[promise], game, rule_version, place, at, promise, seed) for promise, seed in seeds.items()
    ]


async def seal(tx: Tx, round_: Round, wagers: Tree, entropy: bytes, source: str, at: datetime) -> None:
    await seal_all(tx, [(round_, wagers, entropy)], source, at)


async def seal_all(tx: Tx, rounds: Sequence[tuple[Round, Tree, bytes]], source: str, at: datetime) -> None:
    """Each comes with its wagers and its closing entropy."""
    await tx.executemany(
        """UPDATE rounds SET root = $2, wager_count = $3, entropy = $4, entropy_source = $5, sealed_at = $6,
               branches = $7 WHERE id = $1""",
        [
            (round_.id, wagers.root, wagers.count, entropy, source, at, _branches(wagers))
            for round_, wagers, entropy in rounds
        ],
    )


async def reveal(
    tx: Tx, keys: Keys, round_: Round, settings: Json, result: Result | None, at: datetime
) -> Round:
    """Sign and publish the record. With no result, the round is void."""
    header = Header(
        format=1,
        key_id=key_id(keys.public_key),
        game=round_.game,
        round=round_.id,
        chain=await chain(tx, round_.place) if round_.place else None,
        status="void" if result is None else "finished",
        opened_at=timestamp(round_.opened_at),
        ended_at=timestamp(at),
        commitment=round_.commitment.hex(),
        seed=round_.seed.hex(),
        settings=settings,
        seal=round_.seal,
        **asdict(result or Result()),
    )
    text = canonical(header.model_dump())
    await tx.execute(
        "UPDATE rounds SET ended_at = $2, header = $3, signature = $4 WHERE id = $1",
        round_.id,
        at,
        text.decode(),
        keys.signer.sign(text),
    )
    return replace(round_, ended_at=at)


async def void(
    tx: Tx, keys: Keys, round_: Round, settings: Json, origin: Origin, reason: str, second: str | None = None
) -> None:
    """For a round that has taken stakes, which are the caller's to refund."""
    await reveal(tx, keys, round_, settings, None, origin.at)
    about = {"game": round_.game, "round_id": round_.id, "reason": reason, "second": second}
    await trail.record(tx, "round-voided", origin.actor, origin.venue_id, **about)


async def previous_header(db: Reader, place: Place) -> str | None:
    """The signed text of the round before. Rounds end in order, so only a stream's first has none."""
    row = await db.fetchrow(
        "SELECT header FROM rounds WHERE stream = $1 AND number = $2", place.stream, place.number - 1
    )
    if place.number > 1 and not (row and row["header"]):
        raise LookupError(f"Round {place.number - 1} of {place.stream} has not ended.")
    return row["header"] if row else None


async def chain(db: Reader, place: Place) -> Chain:
    previous = await previous_header(db, place)
    return Chain(**asdict(place), previous=previous and sha256(previous.encode()).hexdigest())


async def begin_epoch(tx: Tx, at: datetime) -> int:
    """Its number is the time, because the same backup may have been restored and released before.

    Unfinished rounds move into it. In the old epoch their numbers may already have signed records.
    """
    epoch: int = await tx.fetchval(
        "INSERT INTO epochs SELECT greatest(max(epoch) + 1, $1::bigint), $2 FROM epochs RETURNING epoch",
        int(at.timestamp()),
        at,
    )
    await tx.execute("UPDATE rounds SET epoch = $1 WHERE stream IS NOT NULL AND ended_at IS NULL", epoch)
    return epoch


async def _next_place(tx: Tx, stream: str) -> Place:
    epoch, last = await one(
        tx,
        "SELECT (SELECT max(epoch) FROM epochs), (SELECT max(number) FROM rounds WHERE stream = $1)",
        stream,
    )
    return Place(stream, epoch or 1, (last or 0) + 1)


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def _seal(root: bytes, count: int, entropy: bytes, source: str, at: datetime) -> Seal:
    return Seal(
        root=root.hex(), count=count, entropy=entropy.hex(), entropy_source=source, sealed_at=timestamp(at)
    )


def _branches(wagers: Tree) -> bytes | None:
    return b"".join(wagers.branches) if wagers.count > BRANCH_LEAVES else None


def _seed_place(promise: bytes) -> str:
    return f"seed {promise.hex()}"
