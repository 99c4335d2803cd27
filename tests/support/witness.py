"""An honest witness and stand-in relays on this machine, and what a dishonest server would publish."""

import asyncio
import copy
import time
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass, field

import httpx
from starlette.responses import JSONResponse, Response

from fairhall._internal import listening
from fairhall._internal.games.holdem import proof as holdem
from fairhall._internal.proof import derivations
from fairhall._internal.proof.beacon import randomness
from fairhall._internal.proof.record import Header, canonical
from fairhall._internal.proof.witnessing import Sealed, SealRequest, sealed_in
from fairhall._internal.rounds.beacon_waits import Waiter
from fairhall._internal.witness import service, status
from fairhall._internal.witness.following import Follower
from fairhall._internal.witness.journal import Journal
from fairhall._internal.witness.signing import Witness
from fairhall._internal.witness.stand_in import StandIn
from tests.support.games.holdem import at, make_draw
from tests.support.proofs import defined_root

DOWN = Response(status_code=503)
REMOVALS = "/changes/witness-removals"


async def switch_off_unsigned(world):
    """As an earlier release did when a node started without its witness."""
    await world.owner.execute(
        """INSERT INTO witness_settings (at, is_on, url, public_key, relay_urls, beacon)
           SELECT steady_clock(), false, url, public_key, relay_urls, beacon FROM witness_settings LIMIT 1"""
    )


async def hanging(scope, receive, send):
    while (await receive())["type"] != "http.disconnect":
        pass


@dataclass
class Service:
    """While `instead` is set, that answers in its place."""

    app: object
    instead: object = None
    url: str = ""

    async def __call__(self, scope, receive, send):
        if scope["type"] == "http":  # So the witness does not follow by itself. Tests make it look.
            await (self.instead or self.app)(scope, receive, send)


@dataclass
class Outside:
    folder: object
    witness: Witness
    stand_in: StandIn
    service: Service
    relays: list
    published: dict = field(default_factory=dict)
    """What the server gives the witness at these paths, in place of the truth. None is a 404."""

    @property
    def settings(self):
        return {
            "witness_url": self.service.url,
            "witness_key": self.folder / "public-key.pem",
            "beacon_url": " ".join(relay.url for relay in self.relays),
            "beacon_info": self.folder / "relay" / "info.json",
        }

    @property
    def trusted(self):
        return {"witness_key": self.witness.journal.pem, "beacon_info": canonical(self.stand_in.info)}

    def watch(self, world):
        async def answer(request):
            if (path := request.url.path.removeprefix("/api/v1")) not in self.published:
                real = await world.http.get(request.url.raw_path.decode())
                return httpx.Response(real.status_code, stream=httpx.ByteStream(real.content))
            body = self.published[path]
            return httpx.Response(200 if body else 404, stream=httpx.ByteStream(canonical(body)))

        self.world, self.witness.operator = world, world.store.keys.ring
        self.follower = Follower(
            self.witness,
            "http://127.0.0.1",
            connect=lambda: httpx.AsyncClient(transport=httpx.MockTransport(answer)),
        )

    async def look(self):
        """The witness's faults, once it has read what there is."""
        await self.follower.look()
        return sorted((fault.code, fault.number) for fault in self.status.faults)

    @property
    def status(self):
        return status.read(self.witness, self.follower)

    def ask(self, seal, **changes):
        """As the server would."""
        return self.witness.sign(
            SealRequest.make(
                Sealed(**seal.model_dump() | changes), self.stand_in.beacon, self.world.store.keys.signer
            )
        )

    def forged(self, record, change):
        """With a new root, the result that now follows, and a good signature."""
        header, wagers = (forgery := copy.deepcopy(record))["header"], forgery["wagers"]
        change(header, wagers)
        header["seal"] |= {"root": defined_root(list(map(canonical, wagers))).hex(), "count": len(wagers)}
        read = Header.model_validate(header)
        header |= vars(derivations.named(read.game).replay(read, read.seal, wagers))
        return forgery | {"signature": self.world.store.keys.signer.sign(canonical(header)).hex()}

    def forgeries(self, record):
        """Of a Hold'em draw, by name: the change, and the code with which a verifier must fail it."""

        def from_beacon(step, named=True):
            def change(header, wagers):
                beacon = header["seal"]["beacon"]
                signature = self.stand_in.sign(beacon["round"] + step)
                beacon |= {"round": beacon["round"] + step * named, "signature": signature.hex()}
                header["seal"]["entropy"] = randomness(signature).hex()

            return change

        def add_a_ticket(header, wagers):
            serial = len(wagers) + 1
            wagers.append(
                holdem.wager(serial, holdem.ticket_pocket(bytes.fromhex(header["seed"]), serial), 5)
            )

        def sign_as_witness(header, wagers):
            add_a_ticket(header, wagers)
            seal, signer = header["seal"], self.world.store.keys.signer
            seal |= {"root": defined_root(list(map(canonical, wagers))).hex(), "count": len(wagers)}
            parts = self.stand_in.beacon, seal["beacon"]["round"], seal["witness"]["signed_at"]
            seal["witness"]["signature"] = signer.sign(
                sealed_in(Header.model_validate(header)).statement_text(*parts)
            ).hex()

        def drop_the_evidence(header, wagers):
            del header["seal"]["witness"], header["seal"]["beacon"]

        changes = {
            "picks an earlier beacon round": (from_beacon(-1), "wrong-witness"),
            "picks a later beacon round": (from_beacon(1), "wrong-witness"),
            "passes off another round's signature": (from_beacon(-1, named=False), "wrong-beacon"),
            "chooses its own entropy": (
                lambda header, _: header["seal"].update(entropy="14" * 32),
                "wrong-beacon",
            ),
            "adds a ticket": (add_a_ticket, "wrong-witness"),
            "drops a ticket": (lambda _, wagers: wagers.pop(), "wrong-witness"),
            "raises a ticket": (lambda _, wagers: wagers[0].update(stake_cents=1000), "wrong-witness"),
            "changes the terms": (
                lambda header, _: header["settings"].update(pool_rate=100),
                "wrong-witness",
            ),
            "seals after seeing the beacon": (sign_as_witness, "wrong-witness"),
            "leaves out the evidence": (drop_the_evidence, "wrong-seal"),
            "moves it to another epoch": (lambda header, _: header["chain"].update(epoch=2), "wrong-witness"),
        }
        return {name: (self.forged(record, change), code) for name, (change, code) in changes.items()}

    @asynccontextmanager
    async def working(self, store=None):
        """What a node does in the background."""
        task = asyncio.create_task(Waiter(store or self.world.store).run())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])

    async def draw(self, number):
        """The header of that Hold'em draw, once it has been made."""
        await self.world.set_clock(at(f"20:{number - 1:02}:50"))
        await self.bring_entropy()
        made = await make_draw(self.world, number)
        return (await self.world.caller().get(f"/rounds/{made['id']}/record"))["header"]

    async def bring_entropy(self):
        await self.world.catch_up()
        async with self.working():
            await self.world.until("SELECT NOT EXISTS (SELECT FROM beacon_waits)")
        await self.world.catch_up()


@asynccontextmanager
async def outside(folder, relays=1):
    """The witness's clock is a little behind, so that the round which it names is there at once."""
    async with AsyncExitStack() as stack:
        journal, stand_in = (
            stack.enter_context(closing(Journal(folder))),
            StandIn.kept_in(folder / "relay", period=1),
        )
        witness = Witness(journal, None, stand_in.beacon, clock=lambda: time.time() - 10)
        apps = service.application(witness, "http://127.0.0.1"), *[stand_in.application()] * relays
        services = list(map(Service, apps))
        for one in services:
            one.url = await stack.enter_async_context(listening.serving(one, listening.bind("127.0.0.1", 0)))
        yield Outside(folder, witness, stand_in, services[0], services[1:])


def lying_relay():
    """It signs as a beacon does, with another key."""
    liar = StandIn(b"not the beacon's key")

    async def app(scope, receive, send):
        signature = liar.sign(number := int(scope["path"].rpartition("/")[2]))
        answer = {"round": number, "signature": signature.hex(), "randomness": randomness(signature).hex()}
        await JSONResponse(answer)(scope, receive, send)

    return app
