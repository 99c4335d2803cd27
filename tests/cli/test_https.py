"""Off loopback, `serve` speaks HTTPS."""

import asyncio
import hashlib
import json
import socket
import ssl
import subprocess
from types import SimpleNamespace

import httpx
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from fairhall._internal import settings
from fairhall._internal.app import network
from fairhall._internal.refusals import Malformed
from fairhall._internal.staff.credentials import DEMO_PASSWORD
from tests.support.servers.certificates import certify
from tests.support.servers.https import HttpsServer, recipe, run_trust, trusting
from tests.support.servers.postgres import unused_port
from tests.support.servers.server import FAIRHALL, refusal_line, run, simulate
from tests.support.world import ok, refusal

pytestmark = pytest.mark.deployment

LOGIN = {"username": "admin", "password": DEMO_PASSWORD}


def client(url, *, source="127.0.0.1", verify=True):
    transport = httpx.HTTPTransport(local_address=source, verify=verify)
    return httpx.Client(base_url=url, transport=transport, trust_env=False, timeout=30)


async def test_pins_and_tokens_travel_only_under_tls(world):
    with HttpsServer("--demo", *world.database.flags) as server:
        pem = server.authority()
        assert hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem)).hexdigest() == server.fingerprint.replace(
            " ", ""
        )
        # Neither a silent peer nor one that does not trust the server holds up another, or is logged.
        with socket.create_connection(("127.0.0.1", server.port)), client(server.url) as stranger:
            with pytest.raises(httpx.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
                stranger.get("/healthz")
            with client(server.url, verify=trusting(pem)) as http:
                token = ok(http.post("/api/v1/staff-session", json=LOGIN))["token"]
                assert "/api/v1/staff-session" in http.get("/openapi.json").json()["paths"]
        live = f"://127.0.0.1:{server.port}/api/v1/live"
        async with connect(f"wss{live}", ssl=trusting(pem), proxy=None) as link:
            await link.send(json.dumps({"token": "device_demo-harbour-1"}))
            assert "code" not in json.loads(await link.recv())

        with pytest.raises(InvalidStatus, match="403"):
            await connect(f"ws{live}", proxy=None)
        with client(server.plain_url) as plain:
            for answer in (
                plain.post("/api/v1/staff-session", json=LOGIN, headers={"X-Forwarded-Proto": "https"}),
                plain.get("/api/v1/holdem"),
                plain.get("/office", headers={"Authorization": f"Bearer {token}"}),
                plain.get("/office", headers={"Host": "a/b@c"}),
            ):
                assert refusal(answer) == (403, "https-only")
            typed = plain.get("/kiosk?paper=58")
            assert (typed.status_code, typed.headers["location"]) == (307, f"{server.url}/kiosk?paper=58")
        assert '"error"' not in server.log


async def test_the_set_up_link_is_https_and_every_start_has_the_same_authority_until_another_is_asked_for(
    new_world,
):
    flags = (await new_world(demo=False)).database.flags
    fingerprints = []
    port = unused_port()
    for how in ({}, {"public_url": f"https://hall.lan:{port}"}, {"tls_authority": 2}):
        server = HttpsServer(*flags, **how)
        server.port = port
        with server:
            fingerprints.append(server.fingerprint)
            assert f"open {server.printed_url}/setup#code=" in server.log
            assert ("hall.lan" in server.printed_url) == ("public_url" in how)
            printed = httpx.URL(server.printed_url).host
            with socket.create_connection(("127.0.0.1", server.port)) as plain:
                trusting(server.authority()).wrap_socket(plain, server_hostname=printed).close()
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]


async def test_plain_http_is_for_the_named_proxy_alone_and_only_its_word_on_addresses_is_taken(world):
    with HttpsServer("--demo", "--proxy", "127.0.0.2", *world.database.flags) as server:
        with client(server.plain_url, source="127.0.0.2") as proxy:
            assert proxy.get("/healthz").is_success and 'data-fingerprint=""' in proxy.get("/terminal").text
            ok(proxy.post("/api/v1/staff-session", json=LOGIN, headers={"X-Forwarded-For": "127.0.0.77"}))
        for source in ("127.0.0.1", "127.0.0.3"):
            with client(server.plain_url, source=source) as other:
                posing = other.post(
                    "/api/v1/staff-session", json=LOGIN, headers={"X-Forwarded-For": "127.0.0.2"}
                )
                assert refusal(posing) == (403, "https-only")
        with client(server.url, source="127.0.0.3", verify=trusting(server.authority())) as direct:
            ok(direct.post("/api/v1/staff-session", json=LOGIN, headers={"X-Forwarded-For": "127.0.0.88"}))
    kept = await world.dump()
    assert ["127.0.0.77" in kept, "127.0.0.3" in kept, "127.0.0.88" in kept] == [True, True, False]


async def test_the_operators_certificate_takes_the_place_of_the_authority(world, tmp_path):
    certify(tmp_path)
    given = ["--tls-certificate", tmp_path / "certificate.pem", "--tls-key", tmp_path / "key.pem"]
    with HttpsServer("--demo", *given, *world.database.flags) as server:
        with client(server.url, verify=ssl.create_default_context(cafile=given[1])) as http:
            assert refusal(http.get("/trust")) == refusal(http.get("/authority.crt")) == (404, "no-authority")
        assert server.printed_url == server.url and "authority" not in server.log


async def test_the_demos_own_players_and_witness_and_simulate_all_reach_it(new_world, tmp_path):
    world = await new_world(bingo=True)
    flags = ["--demo", "--demo-witness", "--data-dir", tmp_path, *world.database.flags]
    with HttpsServer(*flags, simulated_players=1, log_requests=True) as server:
        (tmp_path / "authority.crt").write_text(server.authority())
        tally = simulate(server, 1, "--game", "starship", "--authority", tmp_path / "authority.crt")
        assert tally["errors"] == 0 and tally["rounds"]["starship"]
        await world.until(
            "SELECT count(*) FROM seats JOIN devices d ON d.id = device_id WHERE name LIKE 'Simulated player%'"
        )
        async with asyncio.timeout(60):
            while "GET /api/v1/public-key: 200" not in server.log:
                await asyncio.sleep(0.1)


async def test_the_terminals_recipe_trusts_only_the_authority_whose_fingerprint_it_is_given(world, tmp_path):
    etc = tmp_path / "etc"
    (tmp_path / "chromium").symlink_to("/bin/echo")
    with HttpsServer("--demo", *world.database.flags) as server:
        for wrong in ("0" * 64, server.fingerprint[:8], "none"):
            ended = run_trust(etc, server.url, wrong)
            assert ended.returncode == 1 and "Nothing was trusted" in ended.stderr and not etc.exists()
        assert run_trust(etc, server.url, server.fingerprint.upper()).returncode == 0
        assert (etc / "fairhall/authority.crt").read_text() == server.authority()
        launched = subprocess.run(
            [recipe("fairhall-terminal", etc), f"{server.url}/terminal"],
            env={"PATH": f"{tmp_path}:/usr/bin:/bin", "HOME": tmp_path},
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert "--kiosk" in launched.stdout


def test_a_mistake_about_the_network_is_refused_before_anything_is_made(tmp_path):
    ended = run(
        "serve", "--port", 0, "--data-dir", tmp_path / "new", "--tls-certificate", tmp_path / "absent"
    )
    assert f"Cannot read {tmp_path}/absent" in refusal_line(ended) and list(tmp_path.iterdir()) == []
    for proxy, cause in (("0.0.0.0/0", "too wide"), ("::/0", "too wide"), ("*", "proxy's address")):
        with pytest.raises(Malformed, match=f"--proxy: .*{cause}"):
            settings.load(proxy=[proxy])

    public = SimpleNamespace(getsockname=lambda: ("203.0.113.9", 8000))
    network.check(settings.load(proxy="10.0.0.5, 10.0.1.0/28"), public)
    for flags, cause in (({}, "is a public address"), ({"tls_key": tmp_path}, "needs --tls-certificate")):
        with pytest.raises(Malformed, match=cause):
            network.check(settings.load(**flags), public)


def test_a_witness_off_loopback_needs_a_certificate_or_a_proxy(tmp_path):
    certify(tmp_path)
    operator = Ed25519PrivateKey.generate().public_key()
    (tmp_path / "operator.pem").write_bytes(
        operator.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    )
    command = [
        "witness",
        "--data-dir",
        tmp_path / "witness",
        "--key",
        tmp_path / "operator.pem",
        "--port",
        "0",
    ]
    command += ["--watch", f"http://127.0.0.1:{unused_port()}", "--host", "0.0.0.0"]
    assert (
        refusal_line(run(*command)).endswith("[certificate-needed]") and not (tmp_path / "witness").exists()
    )

    command += ["--tls-certificate", tmp_path / "certificate.pem", "--tls-key", tmp_path / "key.pem"]
    with subprocess.Popen(
        [*FAIRHALL, *command, "--proxy", "127.0.0.2"], stderr=subprocess.PIPE, text=True
    ) as witness:
        try:
            url = next(line for line in witness.stderr if "is ready at" in line).split()[-1]
            plain = url.replace("https:", "http:")
            with (
                client(url, verify=ssl.create_default_context(cafile=tmp_path / "certificate.pem")) as secure,
                client(plain, source="127.0.0.2") as proxy,
                client(plain) as other,
            ):
                assert [one.get("/status").status_code for one in (secure, proxy, other)] == [200, 200, 307]
        finally:
            witness.kill()
