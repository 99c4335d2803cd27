"""What anyone may ask, with no login."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Request
from fastapi.responses import PlainTextResponse, StreamingResponse

from fairhall._internal.http.access import Address, TheStore
from fairhall._internal.http.fields import PathId
from fairhall._internal.http.rate_limits import LARGE_RECORD_WAGERS
from fairhall._internal.http.routing import api_router
from fairhall._internal.proof import encoding
from fairhall._internal.proof.record import Record, WagerProof
from fairhall._internal.rounds import records
from fairhall._internal.rounds.catalogue import GAMES
from fairhall._internal.store.secrets import key_changes

router = api_router("Public")


async def _record(_: Address, request: Request, store: TheStore, round_id: PathId) -> AsyncIterator[int]:
    if await records.wager_count(store.pool, round_id) <= LARGE_RECORD_WAGERS:
        yield round_id
        return
    with request.app.state.load.download("records"):
        yield round_id


RecordId = Annotated[int, Depends(_record)]
"""Anyone may ask for a record, and one of a million wagers is seconds of work."""


@router.get("/rounds/{round_id}/record", response_model=Record)
async def read_record(_: Address, store: TheStore, round_id: RecordId) -> StreamingResponse:
    """The signed record of a round that has ended."""
    return StreamingResponse(await records.published(store, GAMES, round_id), media_type="application/json")


@router.get("/rounds/{round_id}/wagers/{serial}")
async def prove_wager(_: Address, store: TheStore, round_id: PathId, serial: PathId) -> WagerProof:
    """One wager of a round that has ended, and the proof that it was sealed in it."""
    return await records.prove(store, GAMES, round_id, serial)


@router.get("/public-key", response_class=PlainTextResponse)
async def read_public_key(_: Address, store: TheStore) -> str:
    """The Ed25519 key that signs records, as PEM. After a rotation, each change of key follows it."""
    return encoding.write_key(await key_changes.follow(store.pool, store.keys, store.settings.key_path))
