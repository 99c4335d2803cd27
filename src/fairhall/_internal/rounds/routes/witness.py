"""What a witness and a verifier ask, with no login."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Path, Query

from fairhall._internal.http.access import Address, TheStore
from fairhall._internal.http.routing import api_router
from fairhall._internal.paging import Page, whole
from fairhall._internal.proof import encoding, removals
from fairhall._internal.proof.beacon import Beacon
from fairhall._internal.proof.keyring import Keyring
from fairhall._internal.rounds import streams, witness_removals, witness_settings
from fairhall._internal.rounds.catalogue import GAMES
from fairhall._internal.rounds.streams import EndedRound, Stream

router = api_router("Public")


@dataclass(frozen=True)
class WitnessInUse:
    is_on: bool
    witness_keys: list[str]
    beacons: list[Beacon]
    removals: list[str]
    unsigned_removals: int


@router.get("/witness")
async def read_witness(_: Address, store: TheStore) -> WitnessInUse:
    """Whether shared rounds now have a witness, and each witness, beacon and removal that this installation has had."""
    now, used = await witness_settings.newest(store.pool), await witness_settings.ever_used(store.pool)
    pems = [encoding.write_key(Keyring(key)) for key in used.keys]
    return WitnessInUse(
        is_on=bool(now and now.is_on),
        witness_keys=pems,
        beacons=list(used.beacons),
        removals=list(map(removals.write, await witness_removals.statements(store.pool))),
        unsigned_removals=sum(bool(one.ended_at) for one in await witness_removals.unsigned(store.pool)),
    )


@router.get("/streams")
async def list_streams(_: Address, store: TheStore) -> Page[Stream]:
    """The last round to have ended in each stream of shared rounds."""
    return whole(await streams.latest(store.pool, GAMES))


@router.get("/streams/{stream}/rounds")
async def list_stream_rounds(
    _: Address,
    store: TheStore,
    stream: Annotated[str, Path(pattern=r"^[a-z0-9:_-]{1,40}$", description="As `GET /streams` names it.")],
    after_epoch: Annotated[
        int, Query(ge=0, le=2**53, description="The `epoch` of the last round already known.")
    ] = 0,
    after_number: Annotated[int, Query(ge=0, le=2**53, description="The `number` of that round.")] = 0,
) -> Page[EndedRound]:
    """The next 200 of its rounds that have ended, oldest first. Ask again from the last until there are none."""
    return whole(await streams.after(store.pool, stream, after_epoch, after_number))
