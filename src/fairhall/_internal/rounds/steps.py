"""The steps that every round takes: commit, seal and reveal.

Dealing and drawing, the two steps between, are pure: see each game's `proof.py`.
The caller holds whatever lock makes it the round's only writer.
"""

import secrets
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from hashlib import sha256
from typing import Any, NamedTuple

from fairhall._internal.dates import timestamp
from fairhall._internal.draws.merkle import BRANCH_LEAVES, Tree
from fairhall._internal.ledger.posting import Origin
from fairhall._internal.proof.record import (
    FROM_BEACON,
    NO_ENTROPY,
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
from fairhall._internal.store.pipeline import Loader, Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.secrets.keys import Keys
from fairhall._internal.store.sql import BulkWrite, Query, Write

RESTORED = "The system was restored."


@dataclass(frozen=True)
class Place:
    """Where a shared round stands in its stream."""

    stream: str
    epoch: int
    number: int


class RoundRow(NamedTuple):
    """A row of `rounds`, with all its columns."""

    id: int
    game: str
    rule_version: int
    venue_id: int | None
    stream: str | None
    epoch: int | None
    number: int | None
    opened_at: datetime
    commitment: bytes
    seed_box: bytes
    sealed_at: datetime | None
    root: bytes | None
    wager_count: int | None
    entropy: bytes | None
    entropy_source: str | None
    branches: bytes | None
    ended_at: datetime | None
    header: str | None
    signature: bytes | None
    evidence: Json | None

    def opened(self, keys: Keys) -> "Round":
        seal = None
        if self.sealed_at and self.root and self.entropy_source:
            parts = self.root, self.wager_count or 0, self.entropy, self.entropy_source, self.sealed_at
            seal = _seal(*parts, **self.evidence or {})
        return Round(
            id=self.id,
            game=self.game,
            rule_version=self.rule_version,
            place=Place(self.stream, self.epoch or 1, self.number or 0) if self.stream else None,
            opened_at=self.opened_at,
            commitment=self.commitment,
            seed=keys.decrypt(self.seed_box, _seed_place(self.commitment)),
            seal=seal,
            ended_at=self.ended_at,
        )


BY_ID = Query[RoundRow, int]("SELECT * FROM rounds WHERE id = $1")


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

    @property
    def awaits_beacon(self) -> bool:
        return bool(self.seal and self.seal.entropy_source == FROM_BEACON and not self.seal.beacon)

    @property
    def has_entropy(self) -> bool:
        return self.seal is not None and not self.awaits_beacon

    @property
    def draw_inputs(self) -> tuple[bytes, bytes, bytes]:
        """The seed, the root and the closing entropy."""
        if self.seal is None or self.awaits_beacon:
            raise LookupError(f"Round {self.id} cannot be drawn before it has its seal and its entropy.")
        return self.seed, bytes.fromhex(self.seal.root), bytes.fromhex(self.seal.entropy)


@dataclass(kw_only=True)
class _NewRound:
    id: int
    game: str
    rule_version: int
    venue_id: int | None
    opened_at: datetime
    commitment: bytes
    seed_box: bytes
    stream: str | None
    epoch: int | None
    number: int | None


_COMMIT = BulkWrite[_NewRound](
    """INSERT INTO rounds (id, game, rule_version, venue_id, opened_at, commitment, seed_box, stream, epoch, number)
       OVERRIDING SYSTEM VALUE SELECT * FROM unnest(
           $id::bigint[], $game::text[], $rule_version::int[], $venue_id::bigint[], $opened_at::timestamptz[],
           $commitment::bytea[], $seed_box::bytea[], $stream::text[], $epoch::bigint[], $number::bigint[]
       )"""
)


@dataclass(kw_only=True)
class _Sealing:
    id: int
    root: bytes
    count: int
    entropy: bytes | None
    source: str
    at: datetime
    branches: bytes | None


_SEAL = BulkWrite[_Sealing](
    """UPDATE rounds SET (root, wager_count, entropy, entropy_source, sealed_at, branches) =
           (new.root, new.count, new.entropy, new.source, new.at, new.branches)
       FROM unnest($id::bigint[], $root::bytea[], $count::bigint[], $entropy::bytea[], $source::text[],
           $at::timestamptz[], $branches::bytea[])
           new (id, root, count, entropy, source, at, branches)
       WHERE rounds.id = new.id AND rounds.id = ANY ($id)"""
)
_REVEAL = BulkWrite[int, datetime, str, bytes](
    """UPDATE rounds SET (ended_at, header, signature) = (new.at, new.header, new.signature)
       FROM unnest($1::bigint[], $2::timestamptz[], $3::text[], $4::bytea[]) new (id, at, header, signature)
       WHERE rounds.id = new.id AND rounds.id = ANY ($1)"""
)
END_WAIT = Write[int]("DELETE FROM beacon_waits WHERE round_id = $1")


def commit(
    plan: Plan, round_id: int, game: str, rule_version: int, venue_id: int | None, place: Place | None = None
) -> Round:
    """Open a round, with a seed of its own. A shared round has a place in a stream."""
    seed = secrets.token_bytes(SEED_BYTES)
    promise = commitment(seed)
    box = plan.keys.encrypt(seed, _seed_place(promise))
    stream, epoch, number = (place.stream, place.epoch, place.number) if place else (None, None, None)
    row = _NewRound(
        id=round_id,
        game=game,
        rule_version=rule_version,
        venue_id=venue_id,
        opened_at=plan.now,
        commitment=promise,
        seed_box=box,
        stream=stream,
        epoch=epoch,
        number=number,
    )
    plan.write(_COMMIT(row))
    return Round(
        id=round_id,
        game=game,
        rule_version=rule_version,
        place=place,
        opened_at=plan.now,
        commitment=promise,
        seed=seed,
    )


def seal(plan: Plan, round_: Round, wagers: Tree, entropy: bytes | None, source: str) -> Round:
    """A shared round is sealed through `sealing.py`, which knows whether its entropy must wait for the beacon."""
    row = _Sealing(
        id=round_.id,
        root=wagers.root,
        count=wagers.count,
        entropy=entropy,
        source=source,
        at=plan.now,
        branches=_branches(wagers),
    )
    plan.write(_SEAL(row))
    return replace(round_, seal=_seal(wagers.root, wagers.count, entropy, source, plan.now))


def reveal(
    plan: Plan, round_: Round, settings: Json, result: Result | None, previous: str | None = None
) -> str:
    """Sign and publish the record, and return its signed text. With no result, the round is void.

    For a shared round, `previous` is the signed text of the one before.
    """
    header = Header(
        format=2 if round_.seal and round_.seal.entropy_source == FROM_BEACON else 1,
        key_id=key_id(plan.keys.public_key),
        game=round_.game,
        round=round_.id,
        chain=chain(round_.place, previous) if round_.place else None,
        status="void" if result is None else "finished",
        opened_at=timestamp(round_.opened_at),
        ended_at=timestamp(plan.now),
        commitment=round_.commitment.hex(),
        seed=round_.seed.hex(),
        settings=settings,
        seal=round_.seal,
        **vars(result or Result()),
    )
    text = canonical(header.model_dump())
    plan.write(_REVEAL(round_.id, plan.now, text.decode(), plan.keys.signer.sign(text)))
    return text.decode()


def void(
    plan: Plan,
    round_: Round,
    settings: Json,
    origin: Origin,
    reason: str,
    previous: str | None = None,
    second: str | None = None,
) -> str:
    """For a round that has taken stakes, which are the caller's to refund."""
    about = {"game": round_.game, "round_id": round_.id, "reason": reason, "second": second}
    if round_.awaits_beacon:
        plan.write(END_WAIT(round_.id))
    trail.record(plan, "round-voided", origin.actor, origin.venue_id, **about)
    return reveal(plan, round_, settings, None, previous)


_HEADER = Query[str | None, str, int]("SELECT header FROM rounds WHERE stream = $1 AND number = $2")


async def previous_header(db: Reader, place: Place | None) -> str | None:
    """The signed text of the round before. Rounds end in order, so only a stream's first has none."""
    if place is None or place.number == 1:
        return None
    if (header := await db.first(_HEADER(place.stream, place.number - 1))) is None:
        raise LookupError(f"Round {place.number - 1} of {place.stream} has not ended.")
    return header


def chain(place: Place, previous: str | None) -> Chain:
    return Chain(**asdict(place), previous=previous and sha256(previous.encode()).hexdigest())


_MOVE_TO_EPOCH = Write[int]("UPDATE rounds SET epoch = $1 WHERE stream IS NOT NULL AND ended_at IS NULL")


_NEXT_EPOCH = Query[int, int]("SELECT greatest(max(epoch) + 1, $1::bigint) FROM epochs")
_BEGIN_EPOCH = Write[int, datetime](
    "INSERT INTO epochs (epoch, began_at, last_round_id) SELECT $1, $2, max(id) FROM rounds"
)
_NEXT_PLACE = Query[Place, str](
    """SELECT $1::text AS stream, coalesce((SELECT max(epoch) FROM epochs), 1) AS epoch,
              coalesce((SELECT max(number) FROM rounds WHERE stream = $1), 0) + 1 AS number"""
)


async def next_epoch(tx: Loader) -> int:
    """Its number is the time, because the same backup may have been restored and released before."""
    return await tx.one(_NEXT_EPOCH(int(tx.now.timestamp())))


def begin_epoch(plan: Plan, epoch: int) -> None:
    """Unfinished rounds move into it. In the old epoch their numbers may already have signed records."""
    plan.write(_BEGIN_EPOCH(epoch, plan.now))
    plan.write(_MOVE_TO_EPOCH(epoch))


def in_epoch(round_: Round, epoch: int) -> Round:
    return replace(round_, place=replace(round_.place, epoch=epoch)) if round_.place else round_


async def next_place(db: Reader, stream: str) -> Place:
    return await db.one(_NEXT_PLACE(stream))


def _seal(root: bytes, count: int, entropy: bytes | None, source: str, at: datetime, **evidence: Any) -> Seal:
    closing = NO_ENTROPY if entropy is None else entropy.hex()
    return Seal(
        root=root.hex(),
        count=count,
        entropy=closing,
        entropy_source=source,
        sealed_at=timestamp(at),
        **evidence,
    )


def _branches(wagers: Tree) -> bytes | None:
    return b"".join(wagers.branches) if wagers.count > BRANCH_LEAVES else None


def _seed_place(promise: bytes) -> str:
    return f"seed {promise.hex()}"
