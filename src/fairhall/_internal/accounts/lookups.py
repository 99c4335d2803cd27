"""Staff who look at an account leave a line on the trail, and in that account's history."""

from fairhall._internal.accounts import accounts
from fairhall._internal.accounts.accounts import Presented
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.sql import Query

KIND = "looked-up"

_IS_RECENT = Query[bool, int, str, str](
    """SELECT EXISTS (
           SELECT FROM (SELECT * FROM trail WHERE about = 'account:' || $1::bigint ORDER BY id DESC LIMIT 20) latest
           WHERE (kind, actor) = ($2, $3) AND at > (SELECT steady_clock() - interval '5 minutes')
       )"""
)


async def find(store: Store, member: Staff, typed: str) -> Presented:
    presented = await accounts.find(store, member.workplace, typed)
    await note(store, member, presented.id)
    return presented


async def find_again(store: Store, member: Staff, typed: str) -> Presented:
    presented = await accounts.find(store, member.workplace, typed)
    await note_once(store, member, presented.id)
    return presented


async def note(store: Store, member: Staff, account_id: int | None, **details: object) -> None:
    await trail.record_alone(store, KIND, member.actor, member.venue_id, account_id=account_id, **details)


async def note_once(store: Store, member: Staff, account_id: int) -> None:
    """For a statement or the like. One screen asks for several, and they are all one look-up."""
    if not await store.pool.one(_IS_RECENT(account_id, KIND, member.actor)):
        await note(store, member, account_id)
