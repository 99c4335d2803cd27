"""`fairhall verify`."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from fairhall.cli import options
from fairhall.refusals import Malformed, Refusal


def verify(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Records, or folders of them.")],
    key: Annotated[Path, typer.Option(help="The operator's public key, as PEM.")],
    allow_gaps: Annotated[
        bool, typer.Option("--allow-gaps", help="The records are a sample, and not a whole run.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Check records with no server and no database. Exit status 1 names what is wrong."""
    from fairhall.proof import encoding, verifier
    from fairhall.proof.runs import Runs

    public_key, files = encoding.read_key(_read(key)), _find(paths)
    runs, progress = Runs(), options.counter(f"of {len(files):,} records checked")
    valid: Counter[str] = Counter()
    faults: list[dict[str, str | None]] = []
    for file in files:
        try:
            record = encoding.read_record(_read(file))
            verifier.verify(record, public_key)
            runs.add(record.header)
            valid[record.header.game] += 1
        except Refusal as refusal:
            faults.append({"file": str(file), "code": refusal.code, "sentence": refusal.sentence})
        progress()
    faults += [{"file": None, **asdict(f)} for f in runs.faults() if not (allow_gaps and f.code == "gap")]
    if as_json:
        typer.echo(json.dumps({"valid": valid, "runs": list(map(asdict, runs.spans())), "faults": faults}))
        raise typer.Exit(1 if faults else 0)
    for game, count in valid.items():
        typer.echo(f"{game}: {count:,} valid")
    for span in runs.spans():
        epoch = f", epoch {span.epoch}" if span.epoch > 1 else ""
        typer.echo(f"The run of {span.stream}{epoch} is from number {span.first} to {span.last}.")
        if span.abandoned_from:
            typer.echo(
                f"  Numbers {span.abandoned_from} to {span.last} were abandoned: they are validly signed, "
                "but a restored system went on without them."
            )
    for fault in faults:
        line = f"{fault['file'] + ': ' if fault['file'] else ''}{fault['sentence']} [{fault['code']}]"
        # A record could otherwise write its own verdict to the terminal.
        typer.echo("WRONG  " + "".join(c if c.isprintable() else "?" for c in line))
    typer.echo(f"The check failed. Faults: {len(faults):,}." if faults else "Every record is valid.")
    raise typer.Exit(1 if faults else 0)


def _find(paths: list[Path]) -> list[Path]:
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise Malformed("unreadable", f"There is no {path}.")
        # A Mac leaves a file named ._NAME beside each that it copies to a memory stick.
        files += sorted(path.rglob("[!.]*.[jJ][sS][oO][nN]")) if path.is_dir() else [path]
    if not files:
        raise Malformed("no-records", f"There is no .json file in {', '.join(map(str, paths))}.")
    return list(dict.fromkeys(files))


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise Malformed("unreadable", f"Cannot read {file}: {error.strerror}.") from None
