"""A private cluster with `fairhall serve` on it, as they ship. Only the furnishing takes short cuts."""

import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import asyncpg
import psutil
import psycopg

from benchmarks.comparing import require
from fairhall._internal.accounts import accounts, slips
from fairhall._internal.accounts.accounts import AccountKind
from fairhall._internal.accounts.cash import AtCounter
from fairhall._internal.accounts.seats import seats
from fairhall._internal.money import Cents
from fairhall._internal.office.audit import chain
from fairhall._internal.office.audit.audit import audit
from fairhall._internal.office.imports import venue_import
from fairhall._internal.office.setup import setup
from fairhall._internal.rounds.catalogue import GAMES
from fairhall._internal.settings import Settings
from fairhall._internal.staff import logins, members
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import clock, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.install import opening
from fairhall._internal.store.install.cluster import OWNER_ROLE, Cluster
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.venues import devices
from fairhall._internal.venues.venues import Venue, VenueKind, VenuePlan


@dataclass(frozen=True)
class Node:
    port: int
    pid: int

    def processes(self) -> list[psutil.Process]:
        """With its workers."""
        first = psutil.Process(self.pid)
        return [first, *first.children()]

    def bytes_in_memory(self) -> int:
        """A page that workers share counts once."""
        return sum(process.memory_full_info().pss for process in self.processes())


@dataclass(frozen=True)
class Installation:
    cluster: Cluster
    store: Store
    owner: "asyncpg.Connection[Any]"

    async def venues(self, kind: VenueKind, count: int) -> list[Venue]:
        """Their business day began with this hour. If it closed during a run, the players' credits would lapse."""
        games = tuple(name for name, game in GAMES.items() if kind in game.venue_kinds)
        hour = datetime.now(clock.zone(VenuePlan.time_zone)).time().replace(minute=0, second=0, microsecond=0)
        plans = [
            venue_import.Place(VenuePlan(kind, f"{kind} {number}", day_starts_at=hour), games)
            for number in range(count)
        ]
        return await run(self.store, venue_import.AddVenues("benchmark", plans))

    async def hire(self, role: str, venue: Venue | None) -> tuple[int, str]:
        """Their id and a token. A manager is confirmed, and needs no second factor."""
        token = logins.TOKEN_PREFIX + secrets.token_urlsafe(32)
        staff_id = await self.owner.fetchval(
            """WITH hired AS (
                   INSERT INTO staff (username, name, role, venue_id, password_hash, is_demo, confirmed_at)
                   VALUES ($1, $2, $2, $3, '', true, CASE WHEN $5 THEN timestamptz 'epoch' END)
                   RETURNING id
               ) INSERT INTO staff_sessions SELECT $4, id, clock() + '12 hours' FROM hired RETURNING staff_id""",
            secrets.token_hex(8),
            role,
            venue and venue.id,
            self.store.keys.digest("token", token),
            role not in members.JUNIOR,
        )
        if role not in members.JUNIOR:  # Or the audit would find a confirmation that nobody gave.
            await trail.record_alone(self.store, "login-confirmed", "benchmark", None, staff_id=staff_id)
        return staff_id, token

    async def seat(self, hall: Venue, players: int, cents: int) -> list[str]:
        """Funded accounts, each signed in at a terminal of its own. Hashing their PINs would take minutes."""
        cashier = await members.get(self.store.pool, (await self.hire("cashier", hall))[0])
        tokens = [seats.TOKEN_PREFIX + secrets.token_urlsafe(32) for _ in range(players)]
        ids = list(await run(self.store, _OpenAccounts(cashier, "hall", hall, players, Cents(cents))))
        await self.owner.execute(
            """WITH given AS (
                   SELECT * FROM unnest($2::bigint[], $3::bytea[], $4::bytea[]) AS t (account_id, digest, paired)
               ), paired AS (
                   INSERT INTO devices (venue_id, kind, name, token_digest)
                   SELECT $1, 'terminal', account_id, paired FROM given RETURNING *
               )
               INSERT INTO seats SELECT account_id, id, token_digest, digest, clock(), clock(), 1
               FROM given JOIN paired ON name = account_id::text""",
            hall.id,
            ids,
            [self.store.keys.digest("token", token) for token in tokens],
            [self.store.keys.digest("token", terminal_token(token)) for token in tokens],
        )
        return tokens

    async def web_players(self, site: Venue, clerk: Staff, players: int, cents: int) -> list[str]:
        """Funded at this clerk's counter, and signed in."""
        tokens = [seats.TOKEN_PREFIX + secrets.token_urlsafe(32) for _ in range(players)]
        await self.owner.execute(
            """INSERT INTO seats SELECT account_id, NULL, NULL, digest, clock(), clock(), 1
               FROM unnest($1::bigint[], $2::bytea[]) AS t (account_id, digest)""",
            list(await run(self.store, _OpenAccounts(clerk, "web", site, players, Cents(cents)))),
            [self.store.keys.digest("token", token) for token in tokens],
        )
        return tokens

    async def vouchers(self, clerk: Staff, count: int, cents: int) -> list[str]:
        """Their control numbers."""
        sold = await run(self.store, _OpenAccounts(clerk, "voucher", clerk.workplace, count, Cents(cents)))
        return list(sold.values())

    async def devices(self, venues: Sequence[Venue], kind: str) -> list[str]:
        """One in each, paired. Returns their tokens."""
        tokens = [devices.TOKEN_PREFIX + secrets.token_urlsafe(32) for _ in venues]
        await self.owner.execute(
            """INSERT INTO devices (venue_id, kind, name, token_digest)
               SELECT venue_id, $3::text, $3 || ' ' || ordinality, digest
               FROM unnest($1::bigint[], $2::bytea[]) WITH ORDINALITY given (venue_id, digest)""",
            [venue.id for venue in venues],
            [self.store.keys.digest("token", token) for token in tokens],
            kind,
        )
        return tokens

    async def check(self, answers: Mapping[str, int]) -> None:
        """Each key is a table with any condition, and its rows must be as many as the answers. Then the audit."""
        for rows, count in answers.items():
            found = await self.owner.fetchval(f"SELECT count(*) FROM {rows}")
            require(found == count, f"{count:,} answers left as many {rows}, and not {found:,}")
        findings = (await audit(self.store)).findings
        require(not findings, f"The audit finds nothing, and not {findings[:3]}")

    async def settle_down(self) -> None:
        """So that the furnishing leaves no work to fall in the measurement."""
        await chain.checkpoint(self.store)
        await self.owner.execute("VACUUM ANALYZE")
        await self.owner.execute("CHECKPOINT")

    async def sizes(self) -> tuple[int, int]:
        """In bytes, with indexes: what is kept for good, and the stored answers and events, which are pruned."""
        everything, answers = await self.owner.fetchval(
            """SELECT (sum(pg_total_relation_size(oid))::bigint,
                       pg_total_relation_size('retry_keys') + pg_total_relation_size('events'))
               FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'"""
        )
        return everything - answers, answers

    async def growth(self, before: tuple[int, int], count: int) -> str:
        kept, answers = ((now - then) / count for then, now in zip(before, await self.sizes(), strict=True))
        return f"each stores {kept:,.0f} bytes, and {answers:,.0f} more for up to 30 days"

    @contextmanager
    def node(self, workers: int | None = None) -> Iterator[Node]:
        """By default it has as many workers as it chooses.

        Its backups run, but what only a first start does is kept out of the measurement: the first whole backup is
        waited for, and the weekly trial restore is put down as done.
        """
        settings = {"FAIRHALL_REQUESTS_PER_SECOND": "100000", "FAIRHALL_IDLE_SECONDS": "3600"}
        settings["FAIRHALL_WORKERS"] = str(workers or os.environ.get("FAIRHALL_WORKERS", ""))
        serve = ["fairhall", "serve", "--data-dir", str(self.cluster.folder), "--port", "0"]
        with psycopg.connect(self.cluster.url(OWNER_ROLE), autocommit=True) as db:
            db.execute("UPDATE backups SET tried_at = clock()")
            with listening(serve, settings) as node:
                while not db.execute(
                    "SELECT FROM backups WHERE as_of IS NOT NULL OR failure IS NOT NULL"
                ).rowcount:
                    time.sleep(0.2)
                yield node


@dataclass(frozen=True)
class _OpenAccounts(Command[list[AtCounter], dict[int, str]]):
    """It answers with each one's id, and the control number of any paper."""

    cashier: Staff
    kind: AccountKind
    home: Venue
    count: int
    cents: Cents

    async def load(self, tx: Loader) -> list[AtCounter]:
        new = [await accounts.reserve(tx, self.kind, self.home) for _ in range(self.count)]
        counters = [await AtCounter.load(tx, "open", self.cashier, account) for account in new]
        return [replace(counter, till=counters[0].till) for counter in counters]

    def decide(self, counters: list[AtCounter], plan: Plan) -> dict[int, str]:
        opened = {}
        for counter in counters:
            account = counter.account
            accounts.insert(plan, account, None if self.kind == "voucher" else "")
            receipt = counter.take(plan, self.cents)
            if self.kind != "web":
                receipt = slips.issue(plan, receipt, account, "slip" if self.kind == "hall" else "voucher")
            opened[account.id] = receipt.control_number or ""
        return opened


def terminal_token(player_token: str) -> str:
    """Of the terminal at which `Installation.seat` put that player."""
    return devices.TOKEN_PREFIX + player_token.removeprefix(seats.TOKEN_PREFIX)


@asynccontextmanager
async def installation() -> AsyncIterator[Installation]:
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder) / "data")
        with Cluster(settings.folder).in_use():
            cluster = Cluster(settings.folder)
            async with opening.open_store(settings, cluster, serving=True) as store:
                await setup.prepare(store)
                owner = await asyncpg.connect(cluster.url(OWNER_ROLE))
                try:
                    yield Installation(cluster, store, owner)
                finally:
                    await owner.close()


@contextmanager
def listening(module: Sequence[str], settings: dict[str, str]) -> Iterator[Node]:
    """Run a module until it has said where it listens."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FAIRHALL_")}
    with tempfile.NamedTemporaryFile("r") as log, Path(log.name).open("w") as written:
        process = subprocess.Popen(
            [sys.executable, "-m", *module], stdout=written, stderr=written, env=environment | settings
        )
        try:
            while not (ready := re.search(r"http://127.0.0.1:(\d+)", Path(log.name).read_text())):
                if process.poll() is not None:
                    raise RuntimeError(log.read())
                time.sleep(0.05)
            yield Node(int(ready[1]), process.pid)
        finally:
            process.terminate()
            process.wait()
            if "Traceback" in (said := log.read()):
                raise RuntimeError(said)
