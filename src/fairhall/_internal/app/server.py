"""Run one node until it is told to stop."""

import asyncio
import gc
import logging
import resource
import signal
import socket
import sys
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial

import uvicorn
import uvloop

from fairhall._internal import listening
from fairhall._internal.app import demo_witness, logs, network, static_files
from fairhall._internal.app.assembly import create_app
from fairhall._internal.app.connections import Connections
from fairhall._internal.http.node_load import Load
from fairhall._internal.listening.entrance import Entrance
from fairhall._internal.office.setup import setup
from fairhall._internal.refusals import Refusal, Unavailable
from fairhall._internal.rounds import witness_settings
from fairhall._internal.settings import Settings
from fairhall._internal.staff import members
from fairhall._internal.store.backup import automatic
from fairhall._internal.store.connection.faults import OUTAGES, Fault, explain, fault_of
from fairhall._internal.store.continuity import system_hold
from fairhall._internal.store.continuity.heartbeat import Heartbeat
from fairhall._internal.store.database import Store
from fairhall._internal.store.install import opening
from fairhall._internal.store.install.cluster import Cluster

_log = logging.getLogger("fairhall")
_news = logging.getLogger("fairhall.node")

_PASSING = {"no-database", *(fault.code for fault in Fault)}
"""The refusals of a start that time may cure."""
_RETRY_SECONDS = 2
_ACCEPTS_IN_A_TURN = 16
"""uvloop accepts one connection from each listening socket in a turn of its loop. A busy node's turns are long, so
with one socket a hall's new connections would wait for seconds while the old ones were served."""


Company = Callable[[str], Coroutine[None, None, None]]
"""Runs beside the server for as long as it does, and is given its URL."""


def run(settings: Settings, company: Company | None = None) -> None:
    logs.start(settings)
    _allow_many_sockets()
    witness_settings.given(settings)  # A mistake in them is refused before anything has been made.
    with (
        _listener(settings) as listener,
        opening.private_cluster(settings, create=True) as cluster,
    ):
        while True:
            try:
                return _run_once(settings, cluster, listener, company)
            except Unavailable as refusal:
                if not (settings.wait_for_database and refusal.code in _PASSING):
                    raise
                _log.warning("%s Trying again in %s seconds.", refusal.sentence, _RETRY_SECONDS)
                time.sleep(_RETRY_SECONDS)


@contextmanager
def _listener(settings: Settings) -> Iterator[socket.socket]:
    with listening.bind(settings.host, settings.port) as listener:
        network.check(settings, listener)
        yield listener


def _run_once(
    settings: Settings, cluster: Cluster | None, listener: socket.socket, company: Company | None
) -> None:
    # The demo's own players and witness speak plain HTTP, so beside HTTPS they have a port of their own.
    needs_side_door = settings.demo and network.is_https(settings, listener)
    try:
        with listening.bind("127.0.0.1", 0) if needs_side_door else nullcontext() as side_door:
            uvloop.run(_serve(settings, cluster, listener, side_door, company))
    except OUTAGES as error:
        raise Unavailable(fault_of(error).code, f"The start was cut short: {explain(error)}") from None


async def _serve(
    settings: Settings,
    cluster: Cluster | None,
    listener: socket.socket,
    side_door: socket.socket | None,
    company: Company | None,
) -> None:
    url = listening.url_of(side_door or listener)
    async with (
        opening.open_store(settings, cluster, serving=True) as store,
        demo_witness.running(store, url) as witness,
        automatic.running(store, cluster),
    ):
        heartbeat = Heartbeat(store)
        # It comes first, so that no time is read from a clock that went back while no node ran.
        await heartbeat.once()
        app = create_app(store)  # It refuses games that clash, before they store anything.
        await setup.prepare(store, witness)
        await setup.record_start(store)
        https = app.state.https = network.https(store, listener)
        entrance = Entrance(https.certificate, settings.proxy, side_door) if https else None
        connections = Connections()
        config = connections.config(
            app,
            entrance,
            forwarded_allow_ips=network.forwarders(settings),
            timeout_lame_duck=settings.drain_seconds,
            timeout_graceful_shutdown=10,
        )
        listeners = [listener, side_door] if side_door else [listener]
        for one in listeners:
            one.listen(config.backlog)
        _news.info("%s", await _greeting(store, https.url if https else url, https))
        _collect_rarely()
        _favour_play_over_threads()
        server = uvicorn.Server(config)
        stop = partial(_stop, server, app.state.load)
        for sent in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if sent is signal.SIGINT or signal.getsignal(sent) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(sent, stop, sent)
        beating = asyncio.create_task(heartbeat.run())
        beating.add_done_callback(lambda _: stop(signal.SIGTERM))
        beside = [beating, asyncio.create_task(connections.drop_the_slow())]
        beside += [asyncio.create_task(_keep_running(cluster))] if cluster else []
        beside += [asyncio.create_task(company(url))] if company else []
        try:
            copies = [listener.dup() for _ in range(_ACCEPTS_IN_A_TURN - 1)]
            await (await listening.start(server, [*listeners, *copies]))
            if beating.done():
                beating.result()
        finally:
            for task in beside:
                task.cancel()


def _stop(server: uvicorn.Server, load: Load, sent: signal.Signals) -> None:
    """uvicorn lets requests finish, and closes WebSockets with 1012, which means "connect again"."""
    if not load.stopping:
        _news.info("Stopping.")
    elif sent is signal.SIGINT:  # A second Ctrl+C waits for nothing.
        server.force_exit = True
    load.stopping = server.should_exit = True


def _allow_many_sockets() -> None:
    """The usual soft limit is 1,024 open files, which a few halls would pass."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65_536 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _favour_play_over_threads() -> None:
    """A thread that reads a sheet or draws QR codes would otherwise keep Python for 5 ms at each turn of a sale."""
    sys.setswitchinterval(0.0002)


def _collect_rarely() -> None:
    """A full collection walks every object, which with thousands of live links would be felt as a late call."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(5000, 3, 400)


async def _greeting(store: Store, url: str, https: network.Https | None) -> str:
    lines = [f"Fairhall is ready at {url}/" + (" (demo: play money only)" if store.settings.demo else "")]
    if store.settings.database_url is None:
        lines.append(f"Its data is in {store.settings.folder}")
    if https and https.authority:
        lines.append(f"Its certificate, for {', '.join(https.certificate.hosts)}, is from its own authority.")
        lines.append("For a public name or address, give --tls-certificate and --tls-key.")
        lines.append(f"The authority's SHA-256 fingerprint is {https.authority.fingerprint}")
    if https and https.to_trust:
        lines.append(f"A browser warns until its machine trusts that authority. The steps are at {url}/trust")
    if (witness := await witness_settings.newest(store.pool)) and witness.is_on:
        beacon = "drand's quicknet" if witness.beacon.is_quicknet else "a stand-in for the beacon"
        lines.append(f"Shared rounds are drawn from {beacon}, under the witness at {witness.url}/")
        if not static_files.has_libraries():
            lines.append("Browsers cannot check the beacon's signatures until `make libraries` has been run.")
    if await system_hold.current(store.pool):
        lines.append(
            f"It is HELD, with no play and no payments. An administrator releases it at {url}/office"
        )
    if not await members.any_exist(store.pool):
        lines.append(f"To set it up, open {url}/setup#code={setup.setup_code(store)}")
    return "\n".join(lines)


async def _keep_running(cluster: Cluster) -> None:
    """Nobody else will restart a private cluster that has died."""
    while True:
        await asyncio.sleep(1)
        await asyncio.to_thread(cluster.rotate_log)
        if cluster.postmaster() is None:
            _log.warning("The private PostgreSQL cluster has stopped. Starting it again.")
            try:
                await asyncio.to_thread(cluster.ensure_running)
            except (Refusal, OSError) as error:
                _log.error("%s", error)
