"""How a node asks its relays, against stand-ins on this machine."""

import asyncio
import gc
import logging
import tracemalloc
from contextlib import AsyncExitStack, suppress
from itertools import repeat

import pytest
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from fairhall import Refusal
from fairhall._internal import fetching, listening
from fairhall._internal.proof.beacon import QUICKNET
from fairhall._internal.rounds import beacon_client, witness_settings
from fairhall._internal.rounds.beacon_client import Client, Trouble
from fairhall._internal.rounds.witness_settings import WitnessSettings
from fairhall._internal.settings import Settings
from fairhall._internal.witness.stand_in import StandIn
from tests.support.files import ROOT
from tests.witness.test_service import request

RELAY = StandIn(b"a key")
HONEST = RELAY.application()


def client(*relays):
    return Client(WitnessSettings(True, "http://127.0.0.1:1", None, relays, RELAY.beacon))


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


@pytest.fixture
async def serve(monkeypatch, caplog):
    """Gives the address of an app, which notes each path that it is asked for in `serve.asked`."""
    monkeypatch.setattr(beacon_client, "PATIENCE_SECONDS", 0.02)
    monkeypatch.setattr(beacon_client, "_pauses", lambda: repeat(0.01))
    monkeypatch.setattr(beacon_client, "_log", logging.getLogger("relays"))
    async with AsyncExitStack() as stack:

        async def start(app):
            async def noting(scope, receive, send):
                if scope["type"] == "http":
                    start.asked.append(scope["path"])
                    await app(scope, receive, send)

            return await stack.enter_async_context(listening.serving(noting, listening.bind("127.0.0.1", 0)))

        start.asked = []
        yield start


class Socket:
    """A server that says `answer` to each connection, and then nothing, until the other side closes it."""

    def __init__(self, answer=b"", endless=False):
        self.answer, self.endless, self.open, self.accepted = answer, endless, 0, 0

    async def __aenter__(self):
        self.server = await asyncio.start_server(self._talk, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self.server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self.server.close()

    async def _talk(self, reader, writer):
        self.open, self.accepted = self.open + 1, self.accepted + 1
        with suppress(OSError):
            await reader.read(4096)
            writer.write(self.answer)
            for _ in range(512 * self.endless):
                writer.write(bytes(1 << 16))
                await writer.drain()
            await reader.read()
        self.open -= 1
        writer.transport.abort()


async def test_rounds_that_wait_for_one_round_of_the_beacon_share_one_request(serve):
    asking = client(await serve(HONEST))
    found = await asyncio.gather(*(asking.signature(7, print) for _ in range(101)))
    assert {*found, await asking.signature(7, print)} == {RELAY.sign(7)}
    assert len(serve.asked) == 1


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_a_hung_relay_holds_up_no_round_and_keeps_no_connection(serve, scheme):
    async with Socket() as hung:

        async def after_the_hung_one(scope, receive, send):
            await until(lambda: hung.accepted)
            await HONEST(scope, receive, send)

        asking = client(f"{scheme}://{hung.address}", await serve(after_the_hung_one))
        gc.disable()
        try:
            found = await asyncio.gather(*(asking.signature(n, lambda _: None) for n in range(1, 111)))
            await until(lambda: hung.open == 0)
        finally:
            gc.enable()
    assert found == [RELAY.sign(number) for number in range(1, 111)]


async def test_a_hung_witness_takes_few_connections_and_none_from_the_relays(serve):
    async with Socket() as hung:
        asking = Client(
            WitnessSettings(True, f"http://{hung.address}", None, (await serve(HONEST),), RELAY.beacon)
        )
        seals = [
            asyncio.create_task(asking.statement(lambda: request(1), lambda _: None)) for _ in range(101)
        ]
        await until(lambda: hung.open)
        assert await asking.signature(7, print) == RELAY.sign(7)
        assert hung.open <= 8
        for task in seals:
            task.cancel()
        await until(lambda: hung.open == 0)


@pytest.mark.parametrize("status", ["200 OK", "500 Broken", "301 Moved\r\nLocation: /again"])
async def test_refused_answers_of_32_mb_are_not_kept(serve, status):
    """A node collects its garbage rarely, so nothing may be left to the collector."""
    async with Socket(f"HTTP/1.1 {status}\r\n\r\n".encode(), endless=True) as flood:
        asking = asyncio.create_task(client(f"http://{flood.address}").signature(7, lambda _: None))
        await until(lambda: flood.accepted > 1)
        gc.disable()
        tracemalloc.start()
        try:
            await until(lambda: flood.accepted > 60)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
            gc.enable()
            asking.cancel()
        await until(lambda: flood.open == 0)
    assert peak < 2.5e6


@pytest.mark.parametrize(
    ("path", "asked"),
    [
        *((path, "/HASH/public/7") for path in ("", "/HASH", "/HASH/info")),
        *(
            (f"/v2{path}", "/v2/chains/HASH/rounds/7")
            for path in ("", "/chains/HASH", "/chains/HASH/info", "/beacons/stand-in")
        ),
    ],
)
async def test_a_relay_may_be_named_in_either_version_of_drands_api(serve, tmp_path, path, asked):
    relay = StandIn.kept_in(tmp_path)
    url = await serve(relay.application()) + path.replace("HASH", relay.beacon.chain_hash)
    asking = Client(given(url, beacon_info=tmp_path / "info.json"))
    assert await asyncio.wait_for(asking.signature(7, print), 30) == relay.sign(7)
    assert serve.asked == [asked.replace("HASH", relay.beacon.chain_hash)]


def given(relay, **more):
    key = ROOT / "docs/example-witnessed/witness-key.pem"
    return witness_settings.given(
        Settings(witness_url="http://127.0.0.1:1", witness_key=key, beacon_url=relay, **more)
    )


@pytest.mark.parametrize(
    "path", [f"/{'ab' * 32}", f"/{QUICKNET.chain_hash}/public/latest", "/v2/beacons/a/rounds/1"]
)
def test_the_address_of_another_chain_or_of_a_round_is_refused(path):
    with pytest.raises(Refusal, match="Give the relay alone"):
        given(f"http://127.0.0.1:1{path}")


async def test_a_relay_that_has_moved_is_followed(serve):
    moved = await serve(RedirectResponse(f"{await serve(HONEST)}/{RELAY.beacon.chain_hash}/public/7", 301))
    assert await asyncio.wait_for(client(moved).signature(7, print), 30) == RELAY.sign(7)


@pytest.mark.parametrize("to", ["/again", "http://localhost:PORT/", "http://127.0.0.1:99999/", "file:///"])
async def test_a_redirect_in_a_circle_or_to_another_plain_host_is_not_followed(serve, to):
    port = (await serve(HONEST)).rpartition(":")[2]
    url = await serve(RedirectResponse(to.replace("PORT", port), 301))
    async with fetching.client() as http:
        with pytest.raises(fetching.Declined, match="301, to an address that is not followed"):
            await fetching.read(http, url, seconds=30)


@pytest.mark.parametrize(
    ("answer", "logged", "trouble"),
    [
        (Response(), "an empty answer", Trouble.BEACON_AWAY),
        (Response(status_code=403), "status 403", Trouble.BEACON_AWAY),
        (Response(status_code=404), "status 404", Trouble.BEACON_AWAY),
        (PlainTextResponse('{"signature": "ab"}'), "an answer that is not genuine", Trouble.BEACON_FALSE),
    ],
)
async def test_a_relays_failure_is_logged_once_and_only_a_wrong_answer_is_called_false(
    serve, caplog, answer, logged, trouble
):
    url, troubles = await serve(answer), []
    asking = asyncio.create_task(client(url).signature(7, troubles.append))
    await until(lambda: len(serve.asked) > 3)
    troubles.clear()
    await until(lambda: troubles)
    asking.cancel()
    said = [record.message for record in caplog.records if record.name == "relays"]
    assert (said, troubles[0]) == ([f"The relay at {url} failed: {logged}."], trouble)
