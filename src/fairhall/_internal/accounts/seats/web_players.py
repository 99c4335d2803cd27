"""Web accounts. One is registered online, and can play only once a counter has seen ID and taken cash for it."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from fairhall._internal.accounts import accounts, pins
from fairhall._internal.accounts.accounts import Account, Presented
from fairhall._internal.accounts.seats import seats
from fairhall._internal.accounts.seats.seats import PlayerSession
from fairhall._internal.people import identities, registrants, search_keys
from fairhall._internal.people.identities import Holder
from fairhall._internal.refusals import Refusal, Unidentified
from fairhall._internal.staff.logins import Login
from fairhall._internal.store import trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.store.secrets import throttle
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues import venues
from fairhall._internal.venues.venues import Venue


async def register(store: Store, login: Login, holder: Holder, address: str) -> PlayerSession:
    site = await venues.web_site(store.pool)
    await throttle.spend(
        store,
        throttle.Limit(
            subject=f"registering from {address}", tries=20, minutes=60, forgiven_by_success=False
        ),
    )
    password_hash = await pins.hash_new(store, "web", login.password)
    await run(
        store,
        _Register(
            site=site, username=login.username, password_hash=password_hash, holder=holder, address=address
        ),
    )
    return await sign_in(store, login, address)


_INSERT = Write[int, str, bytes, bytes](
    "INSERT INTO web_players (account_id, username, holder_box, born_digest) VALUES ($1, $2, $3, $4)"
)


@dataclass(frozen=True)
class _Register(Command[tuple[Account, bool], None]):
    """It never looks at the register. Anyone can type another's name, and would learn from the answer."""

    site: Venue
    username: str
    password_hash: str = field(repr=False)
    holder: Holder
    address: str

    async def load(self, tx: Loader) -> tuple[Account, bool]:
        return (
            await accounts.reserve(tx, "web", self.site),
            await tx.first(_BY_USERNAME(self.username)) is not None,
        )

    def decide(self, state: tuple[Account, bool], plan: Plan) -> None:
        (account, is_taken), holder = state, self.holder
        today = self.site.local(plan.now).date()
        if identities.age(holder.born_on, today) < (least := plan.settings.minimum_age):
            raise Refusal("under-age", f"You must be {least} or older to play.")
        if is_taken:
            raise Refusal("name-taken", f"The username {self.username} is taken. If it is yours, sign in.")
        accounts.insert(plan, account, self.password_hash)
        box = registrants.encrypt(plan.keys, account.id, holder)
        plan.write(
            _INSERT(account.id, self.username, box, search_keys.born_digest(plan.keys, holder.born_on))
        )
        trail.record(plan, "account-opened", f"address:{self.address}", self.site.id, account_id=account.id)


class _Credential(NamedTuple):
    id: int
    number: str
    pin_hash: str | None


_BY_USERNAME = Query[_Credential, str](
    "SELECT id, number, pin_hash FROM web_players JOIN accounts ON id = account_id WHERE username = $1"
)


async def sign_in(store: Store, login: Login, address: str) -> PlayerSession:
    site, source = await venues.web_site(store.pool), f"address:{address}"
    row = await store.pool.first(_BY_USERNAME(login.username))
    presented = (
        Presented(
            id=row.id,
            number=row.number,
            kind="web",
            home_id=site.id,
            venue=site,
            by_slip=False,
            slip_id=None,
            pin_hash=row.pin_hash,
        )
        if row
        else None
    )
    limit = pins.guess_limit(store, site.id, presented.number if presented else f"unknown {login.username}")
    if not (await pins.matches(store, source, site.id, limit, presented, login.password) and presented):
        raise Unidentified("wrong-login", "That username and password do not match.")
    notices = await _resets(store, presented)
    return replace(await run(store, seats.TakeSeat(presented, source, None)), notices=notices)


class _Reset(NamedTuple):
    at: datetime
    venue: Venue


# Whoever had the password reset signs in first, so one sign-in cannot be what ends the notice.
_RESETS = Query[_Reset, int](
    """SELECT at, v AS venue FROM trail t JOIN venues v ON v.id = venue_id
       WHERE about = 'account:' || $1::bigint AND t.kind = 'reset-pin' AND at > least(
           (SELECT steady_clock() - interval '30 days'),
           coalesce((SELECT signed_in_at FROM visits WHERE account_id = $1), '-infinity')
       ) ORDER BY t.id DESC LIMIT 10"""
)


async def _resets(store: Store, account: Presented) -> list[str]:
    return [
        f"Your password was reset at {venue.name} on {venue.when(at)}. If you did not ask for that, tell the operator."
        for at, venue in await store.pool.all(_RESETS(account.id))
    ]
