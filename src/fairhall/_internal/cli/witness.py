"""`fairhall witness`."""

import asyncio
import signal
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from fairhall._internal.commandline import options
from fairhall._internal.refusals import Malformed
from fairhall._internal.settings import proxy_network, service_url
from fairhall._internal.witness import MARGIN_SECONDS, PUBLISH_MINUTES


def witness(
    data_dir: Annotated[
        Path, typer.Option(help="The witness's own folder, for its key and all that it has signed.")
    ],
    watch: Annotated[str, typer.Option(metavar="URL", help="The server to watch.")],
    key: Annotated[Path, typer.Option(help="That server's public key, as PEM.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="With 0, any free port.")] = 8100,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    tls_certificate: Annotated[Path | None, typer.Option(help="A certificate and its chain, as PEM.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="That certificate's private key, as PEM.")] = None,
    proxy: Annotated[
        list[str] | None,
        typer.Option(help="The address of a proxy in front, which alone may use plain HTTP."),
    ] = None,
    beacon_info: options.BeaconInfo = None,
    margin_seconds: Annotated[
        int, typer.Option(min=1, max=60, help="How far this machine's clock may be behind.")
    ] = MARGIN_SECONDS,
    publish_minutes: Annotated[
        int, typer.Option(min=1, max=10_080, help="How long after its seal a round may go unpublished.")
    ] = PUBLISH_MINUTES,
) -> None:
    """Sign each shared round's seal, and check what the server then publishes. It is not for the operator to run."""
    from fairhall._internal import listening
    from fairhall._internal.proof import encoding, folders
    from fairhall._internal.proof.beacon import QUICKNET, read_info
    from fairhall._internal.witness import service
    from fairhall._internal.witness.journal import Journal
    from fairhall._internal.witness.signing import Witness

    try:
        watched = service_url(watch)
    except ValueError as error:
        raise Malformed("bad-setting", f"--watch: {error}.") from None
    try:
        proxies = [proxy_network(one) for one in proxy or ()]
    except ValueError as error:
        raise Malformed("bad-setting", f"--proxy: {error}.") from None
    operator = encoding.read_key(folders.read(key))
    beacon = read_info(folders.read(beacon_info)) if beacon_info else QUICKNET

    async def serve(journal: Journal) -> None:
        stopping = asyncio.Event()
        for stop in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(stop, stopping.set)
        app = service.application(
            Witness(journal, operator, beacon, margin_seconds), watched, publish_minutes
        )
        async with listening.serving(app, listener, entrance) as url:
            options.say(
                f"The witness is ready at {url}/\nIts public key is in {data_dir / encoding.KEY_FILE}"
            )
            await stopping.wait()

    with listening.bind(host, port) as listener:
        entrance = listening.entrance_for(listener, certificate=tls_certificate, key=tls_key, proxies=proxies)
        with closing(Journal(data_dir)) as journal:
            asyncio.run(serve(journal))
