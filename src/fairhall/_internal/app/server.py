"""Run one node until it is told to stop."""

import asyncio
import gc
import logging
import resource
import signal
import socket
import sys
import time
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial

import uvicorn
import uvloop
from fastapi import FastAPI

from fairhall._internal import listening
from fairhall._internal.app import demo_witness, logs, network
from fairhall._internal.app.assembly import create_app, routes_by_owner
from fairhall._internal.app.connections import Connections
from fairhall._internal.app.figures import Figures
from fairhall._internal.app.greeting import greeting
from fairhall._internal.app.workers import sizing
from fairhall._internal.app.workers.supervisor import Supervisor
from fairhall._internal.app.workers.worker import Worker
from fairhall._internal.http.node_load import Load
from fairhall._internal.http.rate_limits import BadTokens, RateLimit
from fairhall._internal.listening.entrance import Entrance
from fairhall._internal.office.setup import setup
from fairhall._internal.refusals import Refusal, Unavailable
from fairhall._internal.rounds import witness_settings
from fairhall._internal.rounds.witness_settings import WitnessSettings
from fairhall._internal.settings import Settings
from fairhall._internal.store import pipeline
from fairhall._internal.store.backup import automatic
from fairhall._internal.store.connection.faults import OUTAGES, Fault, explain, fault_of
from fairhall._internal.store.connection.watch import freeing_locks
from fairhall._internal.store.continuity.heartbeat import Heartbeat
from fairhall._internal.store.database import Store
from fairhall._internal.store.install import opening
from fairhall._internal.store.install.cluster import Cluster

_log = logging.getLogger("fairhall")
_news = logging.getLogger("fairhall.node")

_PASSING = {"no-database", *(fault.code for fault in Fault)}
"""The refusals of a start that time may cure."""
_FINAL = {"database-newer", "old-key-file"}
"""The refusals that end a node which is already serving."""
_RETRY_SECONDS = 2
_ACCEPTS_IN_A_TURN = 16
"""uvloop accepts one connection from each listening socket in a turn of its loop. A busy node's turns are long, so
with one socket a hall's new connections would wait for seconds while the old ones were served."""


Company = Callable[[str], Coroutine[None, None, None]]
"""Runs beside the server for as long as it does, and is given its URL."""
_Beside = Callable[[], Coroutine[None, None, None]]


@dataclass(frozen=True)
class _Node:
    """What all its workers inherit."""

    settings: Settings
    cluster: Cluster | None
    port: socket.socket
    """It is bound. With several workers it only keeps the port, and each listens on a socket of its own."""
    company: Company | None
    rate_limit: RateLimit
    bad_tokens: BadTokens


def run(settings: Settings, company: Company | None = None) -> None:
    logs.start(settings)
    _allow_many_sockets()
    witness_settings.given(settings)  # A mistake in them is refused before anything has been made.
    is_alone, limit = sizing.most(settings) == 1, settings.requests_per_second
    with _port(settings) as port, opening.private_cluster(settings, create=True) as cluster:
        node = _Node(
            settings=settings,
            cluster=cluster,
            port=port,
            company=company,
            rate_limit=RateLimit(limit),
            bad_tokens=BadTokens(limit),
        )
        if is_alone:
            _work(node, None)
        else:
            routes_by_owner()  # Workers share what is loaded before the fork.
            _collect_rarely()
            Supervisor(partial(_work, node)).run()


@contextmanager
def _port(settings: Settings) -> Iterator[socket.socket]:
    with listening.bind(settings.host, settings.port) as port:
        network.check(settings, port)
        yield port


def _work(node: _Node, worker: Worker | None) -> None:
    """A worker that takes another's place keeps trying, since the rest of its node is riding out the same fault."""
    is_replacement = worker is not None and worker.is_replacement
    while True:
        try:
            if is_replacement and node.cluster:
                node.cluster.ensure_running()
            return _work_once(node, worker)
        except Refusal as refusal:
            is_awaited = node.settings.wait_for_database and refusal.code in _PASSING
            if refusal.code in _FINAL or not (is_replacement or is_awaited):
                raise
            _log.warning("%s Trying again in %s seconds.", refusal.sentence, _RETRY_SECONDS)
            time.sleep(_RETRY_SECONDS)


def _work_once(node: _Node, worker: Worker | None) -> None:
    try:
        uvloop.run(_serve_first(node, worker) if worker is None or worker.is_first else _join(node, worker))
    except OUTAGES as error:
        raise Unavailable(fault_of(error).code, f"The start was cut short: {explain(error)}") from None


async def _serve_first(node: _Node, worker: Worker | None) -> None:
    """The first worker, or the only one, also does all that a node does once."""
    settings, cluster = node.settings, node.cluster
    is_the_start = worker is None or not worker.is_replacement
    async with AsyncExitStack() as stack:
        # The demo's own players and witness speak plain HTTP, so beside HTTPS they have a port of their own.
        needs_side_door = settings.demo and network.is_https(settings, node.port)
        side_door = stack.enter_context(listening.bind("127.0.0.1", 0)) if needs_side_door else None
        url = listening.url_of(side_door or node.port)
        store = await stack.enter_async_context(opening.open_store(settings, cluster, serving=True))
        witness = await stack.enter_async_context(demo_witness.running(store, url))
        await stack.enter_async_context(automatic.running(store, cluster))
        async with freeing_locks(store.pool):
            heartbeat, app = await _assemble(node, store, worker)
            beside: list[_Beside] = []
            if is_the_start:
                beside.append(partial(_greet, worker, await _start(node, app, witness, url)))
            elif witness:
                # It has new addresses. If two people have removed it since the start, it stays removed.
                await pipeline.run(store, witness_settings.Adopt(replace(witness, is_on=False)))
        beside += [partial(_keep_running, cluster)] if cluster else []
        beside += [partial(node.company, url)] if node.company else []
        await _serve(node, app, heartbeat, side_door, beside)
        if worker:  # The backups end after the last worker's last commit.
            async with worker.reporting(partial(Figures.of, app.state.load, store.pool)):
                await worker.until(lambda whole: len(whole.serving) <= 1 or not whole.is_stopping)


async def _start(node: _Node, app: FastAPI, witness: WitnessSettings | None, url: str) -> str:
    """What a node does once, and a replaced worker does not repeat. Returns the greeting."""
    store, https, worker = app.state.store, app.state.https, app.state.worker
    await setup.prepare(store, witness)
    await setup.record_start(store)
    words = await greeting(store, https.url if https else url, https)
    # The other workers come last, or a start that was tried again would find them on its port.
    if worker:
        # A shared socket would join those of another node that has started on this port meanwhile.
        listening.bind(*node.port.getsockname()[:2]).close()
        worker.ask_for(await sizing.chosen(store))
    return words


async def _join(node: _Node, worker: Worker) -> None:
    async with opening.open_store(node.settings, node.cluster, serving=True) as store:
        heartbeat, app = await _assemble(node, store, worker)
        await _serve(node, app, heartbeat)


async def _assemble(node: _Node, store: Store, worker: Worker | None) -> tuple[Heartbeat, FastAPI]:
    heartbeat = Heartbeat(store)
    # It comes first, so that no time is read from a clock that went back while no node ran.
    await heartbeat.once()
    app = create_app(store)  # It refuses games that clash, before they store anything.
    app.state.worker, app.state.https = worker, network.https(store, node.port)
    app.state.rate_limit, app.state.load.bad_tokens = node.rate_limit, node.bad_tokens
    return heartbeat, app


async def _serve(
    node: _Node,
    app: FastAPI,
    heartbeat: Heartbeat,
    side_door: socket.socket | None = None,
    beside: Sequence[_Beside] = (),
) -> None:
    settings, connections = node.settings, Connections()
    https: network.Https | None = app.state.https
    worker: Worker | None = app.state.worker
    config = connections.config(
        app,
        Entrance(https.certificate, settings.proxy, side_door) if https else None,
        forwarded_allow_ips=network.forwarders(settings),
        timeout_lame_duck=settings.drain_seconds,
        timeout_graceful_shutdown=10,
    )
    _collect_rarely()
    _favour_play_over_threads()
    listener = listening.bind(*node.port.getsockname()[:2], shared=True) if worker else node.port
    listeners = [listener, side_door] if side_door else [listener]
    for one in listeners:
        one.listen(config.backlog)
    server = uvicorn.Server(config)
    stop = partial(_stop, server, app.state.load, is_alone=worker is None)
    for sent in (signal.SIGTERM,) if worker else (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if sent is signal.SIGINT or signal.getsignal(sent) is not signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(sent, stop, sent)
    beating = asyncio.create_task(heartbeat.run())
    beating.add_done_callback(lambda _: stop(signal.SIGTERM))
    figures = partial(Figures.of, app.state.load, app.state.store.pool)
    async with worker.reporting(figures) if worker else nullcontext():
        tasks = [beating, *(asyncio.create_task(work()) for work in (connections.drop_the_slow, *beside))]
        try:
            copies = [listener.dup() for _ in range(_ACCEPTS_IN_A_TURN - 1)]
            await (await listening.start(server, [*listeners, *copies]))
            if beating.done():
                beating.result()
        finally:
            for task in tasks:
                task.cancel()


async def _greet(worker: Worker | None, words: str) -> None:
    if worker:
        await worker.until(lambda whole: whole.is_complete)
    _news.info("%s", words)


def _stop(server: uvicorn.Server, load: Load, sent: signal.Signals, *, is_alone: bool) -> None:
    """uvicorn lets requests finish, and closes WebSockets with 1012, which means "connect again"."""
    if is_alone and not load.stopping:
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
