"""A second person at another screen."""

from typing import Annotated

from pydantic import Field

from fairhall._internal.accounts import approvals
from fairhall._internal.accounts.approvals import Act, Approval, Request, Waiting
from fairhall._internal.accounts.fields import ReasonBody
from fairhall._internal.http.access import TheStore
from fairhall._internal.http.fields import Body, Flag, Name, Page, PathId, whole
from fairhall._internal.http.routing import api_router
from fairhall._internal.staff.callers import CashHandler, CounterOrAdministrator
from fairhall._internal.store.pipeline import run

router = api_router("Approvals")


class Asking(ReasonBody):
    act: Act
    subject: Annotated[Name, Field(examples=["account 8736538641", "ticket 12-345"])]


class Decision(Body):
    approved: Flag


@router.post("/approvals", status_code=201)
async def ask_for_approval(first: CashHandler, store: TheStore, body: Asking) -> Approval:
    """Once it is approved, give its id as `second`, with the same reason and identity, within ten minutes."""
    return await run(
        store, approvals.Ask(first, Request(body.act, body.subject, body.reason, body.identity.identity))
    )


@router.get("/approvals")
async def list_waiting_approvals(second: CounterOrAdministrator, store: TheStore) -> Page[Waiting]:
    return whole(await approvals.waiting_for(store, second))


@router.get("/approvals/{approval_id}")
async def follow_approval(first: CashHandler, store: TheStore, approval_id: PathId) -> Approval:
    return await approvals.follow(store, first, approval_id)


@router.put("/approvals/{approval_id}/decision")
async def decide_approval(
    second: CounterOrAdministrator, store: TheStore, approval_id: PathId, body: Decision
) -> Approval:
    return await run(store, approvals.Decide(second, approval_id, body.approved))
