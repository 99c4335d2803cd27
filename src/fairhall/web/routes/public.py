"""What anyone may ask, with no login."""

from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from fastapi import APIRouter
from fastapi.responses import PlainTextResponse

from fairhall.games import GAMES
from fairhall.office import demo
from fairhall.proof.record import Record
from fairhall.rounds import records
from fairhall.web.access import Address, TheStore
from fairhall.web.fields import PathId

router = APIRouter(tags=["Public"])


@router.get("/rounds/{round_id}/record")
async def read_record(_: Address, store: TheStore, round_id: PathId) -> Record:
    """The signed record of a round that has ended."""
    return await records.published(store, GAMES, round_id)


@router.get("/public-key", response_class=PlainTextResponse)
async def read_public_key(_: Address, store: TheStore) -> str:
    """The Ed25519 key that signs records, as PEM."""
    return store.keys.public_key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


@router.get("/demo")
async def read_demo(_: Address, store: TheStore) -> demo.Demo:
    """The demo's published logins. A real installation answers 404."""
    return demo.directory(store)
