"""`fairhall rng`."""

import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from fairhall.refusals import Malformed

app = typer.Typer(help="Export and test what the production generator draws.")

BYTES_A_SEED = 4096
"""More than any card or shuffle reads."""


@app.command()
def raw(
    size: Annotated[int | None, typer.Option("--bytes", min=0, help="Stop after this many.")] = None,
) -> None:
    """Stream the generator's bytes, with a fresh seed for every 4 KiB."""
    if sys.stdout.isatty():
        raise Malformed("terminal", "These are raw bytes. Send them to a file or a pipe.")
    _write(_raw_blocks(size))


def _raw_blocks(size: int | None) -> Iterator[bytes]:
    from fairhall.draws.generator import Generator
    from fairhall.proof.record import SEED_BYTES

    written = 0
    while size is None or written < size:
        wanted = BYTES_A_SEED if size is None else min(BYTES_A_SEED, size - written)
        yield Generator(secrets.token_bytes(SEED_BYTES), "rng/raw").read(wanted)
        written += wanted


def _write(blocks: Iterable[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(blocks)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # The reader has had enough, which is how an endless stream ends.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
