"""The stored answers of the caller's own requests."""

from typing import Annotated

from fastapi import Path, Response
from pydantic import Field

from fairhall._internal.accounts.callers import MoneyMover
from fairhall._internal.http.access import KEY_PATTERN, TheStore
from fairhall._internal.http.fields import Body
from fairhall._internal.http.routing import api_router
from fairhall._internal.store.pipeline import idempotency, run

router = api_router("Retries")

Key = Annotated[str, Path(pattern=KEY_PATTERN, description="The request's Idempotency-Key.")]


class Asked(Body):
    path: Annotated[str, Field(pattern=r"^/api/v1/[a-z0-9/-]{1,100}$")]


@router.post("/answers/{key}")
async def resolve_request(caller: MoneyMover, store: TheStore, key: Key, body: Asked) -> Response:
    """What the request to this path was answered. If it has not gone through: null, and now it never will."""
    answer = await idempotency.resolve(store, caller.actor, key, body.path)
    return Response(answer or b"null", media_type="application/json")


@router.put("/answers/{key}/printed", status_code=204)
async def confirm_printed(caller: MoneyMover, store: TheStore, key: Key) -> None:
    """From now on the answer comes without its control numbers."""
    await run(store, idempotency.ConfirmPrinted(caller.actor, key))
