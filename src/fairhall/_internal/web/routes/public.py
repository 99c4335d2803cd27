"""What anyone may ask, with no login."""

from fastapi.responses import PlainTextResponse, StreamingResponse

from fairhall._internal.games import GAMES
from fairhall._internal.office import demo
from fairhall._internal.proof import encoding
from fairhall._internal.proof.record import Record, WagerProof
from fairhall._internal.rounds import records
from fairhall._internal.web.access import Address, TheStore
from fairhall._internal.web.downloads import RecordId
from fairhall._internal.web.fields import PathId
from fairhall._internal.web.routing import api_router

router = api_router("Public")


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
    """The Ed25519 key that signs records, as PEM."""
    return encoding.write_key(store.keys.public_key)


@router.get("/demo")
async def read_demo(_: Address, store: TheStore) -> demo.Demo:
    """The demo's published logins. A real installation answers 404."""
    return demo.directory(store)
