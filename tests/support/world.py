"""An installation under test, and the people who call its API."""

import asyncio
import json
import secrets
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import asyncpg
import httpx
from prometheus_client.parser import text_string_to_metric_families

from fairhall._internal.app.reference.live_events import KINDS
from fairhall._internal.office import jobs
from fairhall._internal.office.audit.audit import audit
from fairhall._internal.office.audit.audit import run as run_audit
from fairhall._internal.rounds import scheduler
from fairhall._internal.staff.credentials import DEMO_PASSWORD
from fairhall._internal.store import pipeline
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock

PIN = "4821"
ACCEPT_JUMP = "SELECT count(advance_clock(NULL, false)) WHERE clock() > last_heartbeat() + '2 min'"
"""As if no node had run in the time that a test skips."""


def ok(response):
    assert response.is_success, response.text
    return response.json() if response.content else None


def refusal(response):
    """The status and the code, once the answer has been seen to be a proper problem."""
    assert response.headers.get("content-type") == "application/problem+json", response.text
    problem = response.json()
    assert problem["status"] == response.status_code
    assert problem["detail"].endswith(".")
    return response.status_code, problem["code"]


def override(second="harbour-supervisor", password=DEMO_PASSWORD):
    return {
        "reason": "Lost in the car park",
        "identity": {
            "name": "Test Player",
            "document": "Driver's licence",
            "number": "DL-77310264",
            "born_on": "1990-05-17",
        },
        "second": {"username": second, "password": password},
    }


async def stop_clock(owner, moment):
    """The time is a row, because a transaction in progress would not notice the function being replaced."""
    if not await owner.fetchval("SELECT to_regclass('stopped_clock')"):
        await owner.execute(
            """CREATE TABLE stopped_clock AS SELECT clock() AS at;
               GRANT SELECT ON stopped_clock TO PUBLIC;
               CREATE OR REPLACE FUNCTION clock() RETURNS timestamptz LANGUAGE plpgsql
               AS 'BEGIN RETURN (SELECT at FROM stopped_clock); END'"""
        )
    await owner.execute(
        "SELECT pg_advisory_lock(1, 4)"
    )  # No heartbeat comes between the jump and its acceptance.
    await owner.execute(f"UPDATE stopped_clock SET at = '{moment}'")
    await owner.execute(f"{ACCEPT_JUMP}; SELECT pg_advisory_unlock(1, 4)")
    await owner.execute("UPDATE due_work SET due_at = clock() WHERE job = 'advance' AND due_at > clock()")


@dataclass(frozen=True)
class Database:
    url: str
    owner_url: str
    key_file: Path

    @property
    def flags(self):
        return ["--database-url", self.url, "--key-file", self.key_file]


@dataclass
class Caller:
    http: httpx.AsyncClient
    token: str | None = None
    heard: list = field(default_factory=list)

    async def send(self, method, path, body=None, key=None):
        headers = {"Idempotency-Key": key or secrets.token_hex(8)}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        response = await self.http.request(method, f"/api/v1{path}", json=body, headers=headers)
        self.heard.append(response.text)
        return response

    async def upload(self, path, sheet, charset=None):
        kind = f"text/csv; charset={charset}" if charset else "text/csv"
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": kind}
        return await self.http.post(f"/api/v1{path}", content=sheet, headers=headers)

    async def get(self, path):
        return ok(await self.send("GET", path))

    async def items(self, path):
        return (await self.get(path))["items"]

    async def post(self, path, /, **body):
        return ok(await self.send("POST", path, body))

    async def put(self, path, /, **body):
        return ok(await self.send("PUT", path, body))

    async def refused(self, path, /, **body):
        return refusal(await self.send("POST", path, body))


@dataclass
class Account:
    slip: dict
    cashier: Caller

    @property
    def number(self):
        return self.slip["account_number"]

    @property
    def login(self):
        return {"account": self.number, "pin": PIN}

    async def balance(self):
        return (await self.cashier.post("/accounts/lookups", account=self.number))["balance_cents"]

    async def statement(self):
        lines = (await self.cashier.post("/accounts/statements?limit=200", account=self.number))["items"]
        return [(line["kind"], line["amount_cents"]) for line in reversed(lines)]


@dataclass
class World:
    database: Database
    store: Store
    http: httpx.AsyncClient
    owner: asyncpg.Connection
    server: object = None
    tampered: bool = False
    _staff: dict = field(default_factory=dict)

    def caller(self, token=None):
        return Caller(self.http, token)

    async def staff(self, username, password=DEMO_PASSWORD):
        if username not in self._staff:
            session = await self.caller().post("/staff-session", username=username, password=password)
            self._staff[username] = self.caller(session["token"])
        return self._staff[username]

    def terminal(self, hall="harbour", number=1):
        return self.caller(f"device_demo-{hall}-{number}")

    async def venue_id(self, name="Harbour Hall"):
        return await self.owner.fetchval("SELECT id FROM venues WHERE name = $1", name)

    async def account(self, cents=2000, hall="harbour"):
        cashier = await self.staff(f"{hall}-cashier")
        return Account(
            await cashier.post("/accounts", amount_cents=cents, pin=PIN, age_confirmed=True), cashier
        )

    async def seat(self, account, hall="harbour", number=1):
        return self.caller(
            (await self.terminal(hall, number).post("/player-session", **account.login))["token"]
        )

    async def change(self, path, /, **body):
        """Proposed by one administrator, and approved by the other."""
        change = await (await self.staff("admin")).post(path, reason="For a test", **body)
        if change["state"] == "waiting":
            return await (await self.staff("second-admin")).put(
                f"/changes/{change['id']}/decision", approved=True, typed_return=body.get("typed_return")
            )
        return change

    async def set_terms(self, game, **terms):
        version = (await (await self.staff("admin")).get(f"/{game}/terms"))["version"]
        asked = {"version": version, "terms": terms}
        preview = await (await self.staff("admin")).post(f"/{game}/terms/previews", **asked)
        if preview["return_to_type"]:
            asked["typed_return"] = preview["return_to_type"]
        return await self.change(f"/{game}/terms/changes", **asked)

    async def till_cents(self, username):
        """The cash that has gone into and out of this person's tills, by the ledger."""
        return tuple(
            await self.owner.fetchrow(
                """SELECT coalesce(sum(greatest(-amount_cents, 0)), 0), coalesce(sum(greatest(amount_cents, 0)), 0)
                   FROM staff JOIN tills ON staff_id = staff.id JOIN ledger_entries ON account = 'till:' || tills.id
                   WHERE username = $1""",
                username,
            )
        )

    async def set_clock(self, moment):
        """Staff sign in again afterwards, since their shifts may have ended."""
        await stop_clock(self.owner, moment)
        self._staff.clear()

    async def write(self, add, *arguments, **named):
        """Make the changes that this function adds to a plan."""
        await pipeline.write(self.store, lambda plan: add(plan, *arguments, **named))

    async def step(self):
        """Do one piece of timed work, as a server would."""
        return await scheduler.step(self.store, jobs.PLAY | jobs.OFFICE)

    async def run_to(self, moment):
        await self.set_clock(moment)
        await self.catch_up()

    async def catch_up(self):
        while await self.step():
            pass

    async def events(self, stream, after=0):
        """Each one's kind and data."""
        found = await self.owner.fetch(
            "SELECT kind, data FROM events WHERE stream = $1 AND number > $2 ORDER BY number", stream, after
        )
        return [(kind, json.loads(data)) for kind, data in found]

    async def tamper(self, statement, *arguments):
        """Change rows behind Fairhall's back, with the database's guards out of the way."""
        self.tampered = True
        async with self.owner.transaction():
            await self.owner.execute("SET LOCAL session_replication_role = replica")
            status = await self.owner.execute(statement, *arguments)
        assert not status.endswith(" 0"), "Nothing was changed."

    async def metrics(self):
        """Each sample's value, by its name and its labels' values."""
        families = text_string_to_metric_families((await self.http.get("/metrics")).text)
        return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}

    async def findings(self):
        return (await audit(self.store)).findings

    async def start_routine_audits(self):
        """Leave a starting point, so that whatever follows is new to a routine audit."""
        assert (await run_audit(self.store, "test")).findings == []

    async def findings_of_both(self):
        """What the full audit finds, and the routine one does too. If the first finds nothing, neither may."""
        full, routine = await audit(self.store), await audit(self.store, routine=True)
        assert routine.routine, routine.notes
        return [finding for finding in routine.findings if finding in full.findings or not full.findings]

    async def check_books(self):
        if not self.tampered:
            assert not (findings := await self.findings()), findings
        for stream, kind, fields in await self.owner.fetch(
            """SELECT DISTINCT split_part(stream, ':', 1), kind, ARRAY(SELECT jsonb_object_keys(data))
               FROM events WHERE kind <> 'test'"""
        ):
            assert (stream in KINDS[kind].streams, set(fields)) == (True, set(KINDS[kind].data)), kind

    async def dump(self):
        """Every row of every table, as text."""
        tables = await self.owner.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        rows = [row for (name,) in tables for row in await self.owner.fetch(f"SELECT t::text FROM {name} t")]
        return "\n".join(sorted(text for (text,) in rows))

    @asynccontextmanager
    async def holding(self, lock):
        """Hold a `Lock`, or whatever some SQL locks, from outside, so that requests pile up at a known point."""
        holder = await asyncpg.connect(self.database.owner_url)
        try:
            await holder.execute(f"BEGIN; {lock if isinstance(lock, str) else ''}")
            if isinstance(lock, Lock):
                await holder.execute(
                    "SELECT take_locks($1, $2, $3, '{true}', '{}', '{}', '{}', NULL)",
                    [lock.kind.value],
                    [lock.number],
                    [lock.is_shared],
                )
            yield holder
        finally:
            await holder.close()

    async def until(self, condition, *arguments):
        async with asyncio.timeout(30):
            while not await self.owner.fetchval(condition, *arguments):
                await asyncio.sleep(0.01)

    async def until_blocked(self, count, statement=""):
        await self.until(
            """SELECT count(*) >= $1 FROM pg_stat_activity
               WHERE datname = current_catalog AND wait_event_type = 'Lock' AND strpos(query, $2) > 0""",
            count,
            statement,
        )

    async def race(self, *requests, at="LOCK ledger_transactions IN SHARE MODE"):
        """Let each request, in order, get as far as it can before any of them may write. Then let them all go."""
        tasks = []
        async with self.holding(at):
            for request in requests:
                tasks.append(asyncio.create_task(request))
                await self.until_blocked(len(tasks))
        return await asyncio.gather(*tasks)
