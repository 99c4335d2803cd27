"""Web accounts. One is registered online, and can play only once a counter has seen ID and taken cash for it."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from pydantic import TypeAdapter

from fairhall._internal.accounts import accounts, pins, seats
from fairhall._internal.accounts.accounts import Account, Presented
from fairhall._internal.accounts.cash import LEGAL_AGE
from fairhall._internal.accounts.identities import plain
from fairhall._internal.accounts.seats import PlayerSession
from fairhall._internal.refusals import Malformed, Refusal, Unidentified
from fairhall._internal.store import throttle, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.keys import Keys
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues import venues
from fairhall._internal.venues.logins import Login
from fairhall._internal.venues.venues import Venue

_OLDEST = 125


@dataclass(frozen=True)
class Holder:
    name: str
    born_on: date

    def age_on(self, day: date) -> int:
        return day.year - self.born_on.year - ((day.month, day.day) < (self.born_on.month, self.born_on.day))


_HOLDER = TypeAdapter(Holder)


async def register(store: Store, login: Login, holder: Holder, address: str) -> PlayerSession:
    site = await venues.web_site(store.pool)
    await throttle.spend(
        store, throttle.Limit(f"registering from {address}", 20, 60, forgiven_by_success=False)
    )
    password_hash = await pins.hash_new(store, "web", login.password)
    await run(store, _Register(site, login.username, password_hash, holder, address))
    return await sign_in(store, login, address)


_INSERT = Write[int, str, bytes, bytes]("INSERT INTO web_players VALUES ($1, $2, $3, $4)")


@dataclass(frozen=True)
class _Register(Command[tuple[Account, bool], None]):
    site: Venue
    username: str
    password_hash: str = field(repr=False)
    holder: Holder
    address: str

    async def load(self, tx: Loader) -> tuple[Account, bool]:
        return await accounts.reserve(tx, "web", self.site), await tx.first(
            _BY_USERNAME(self.username)
        ) is not None

    def decide(self, state: tuple[Account, bool], plan: Plan) -> None:
        (account, is_taken), holder = state, self.holder
        age = holder.age_on(self.site.local(plan.now).date())
        if not 0 <= age <= _OLDEST:
            raise Malformed("wrong-birth-date", "Check the date of birth.")
        if age < LEGAL_AGE:
            raise Refusal("under-age", f"You must be {LEGAL_AGE} or older to play.")
        if is_taken:
            raise Refusal("name-taken", f"The username {self.username} is taken. If it is yours, sign in.")
        accounts.insert(plan, account, self.password_hash)
        box = plan.keys.encrypt(_HOLDER.dump_json(holder), f"holder {account.id}")
        person = plan.keys.digest("holder", f"{plain(holder.name)} {holder.born_on}")
        plan.write(_INSERT(account.id, self.username, box, person))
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
        Presented(row.id, row.number, "web", site.id, site, False, None, row.pin_hash) if row else None
    )
    limit = pins.guess_limit(store, site.id, presented.number if presented else f"unknown {login.username}")
    if not (await pins.matches(store, source, site.id, limit, presented, login.password) and presented):
        raise Unidentified("wrong-login", "That username and password do not match.")
    return await seats.take(store, presented, source, None)


def read_holder(keys: Keys, account_id: int, box: bytes) -> Holder:
    return _HOLDER.validate_json(keys.decrypt(box, f"holder {account_id}"))
