"""The stored answers of the caller's own requests."""

from typing import Annotated

from fastapi import APIRouter, Path, Response

from fairhall.store import retries
from fairhall.web.access import KEY_PATTERN, Payer, TheStore

router = APIRouter(tags=["Retries"])

Key = Annotated[str, Path(pattern=KEY_PATTERN, description="The request's Idempotency-Key.")]


@router.get("/answers/{key}")
async def read_answer(caller: Payer, store: TheStore, key: Key) -> Response:
    """What a request was answered, or 404 if it has not gone through."""
    return Response(await retries.answer_to(store, caller.actor, key), media_type="application/json")


@router.put("/answers/{key}/printed", status_code=204)
async def confirm_printed(caller: Payer, store: TheStore, key: Key) -> None:
    """From now on the answer comes without its control numbers."""
    await retries.confirm_printed(store, caller.actor, key)
