"""`fairhall audit` and `fairhall checkpoint`."""

import json
import os
from dataclasses import asdict
from typing import Annotated

import typer

from fairhall._internal.commandline import lines, options
from fairhall._internal.money import dollars


def audit(
    checkpoint: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="Checkpoints kept elsewhere: a file of them, or one as text. It can be repeated.",
        ),
    ] = None,
    routine: Annotated[
        bool,
        typer.Option("--routine", help="Check only what is new since the last audit that passed."),
    ] = False,
    demo: options.Demo = None,
    data_dir: options.DataDir = None,
    database_url: options.DatabaseUrl = None,
    key_file: options.KeyFile = None,
    config: options.Config = None,
    as_json: options.AsJson = False,
) -> None:
    """Recompute the books and check every invariant. Exit status 1 names what is wrong."""
    from fairhall._internal.office.audit import audit as books
    from fairhall._internal.office.audit import checkpoints

    kept = [line for given in checkpoint or () for line in checkpoints.find(_text_of(given))]
    settings = options.load(
        config, demo=demo, data_dir=data_dir, database_url=database_url, key_file=key_file
    )
    result = options.with_store(
        settings, lambda store: books.run(store, "command-line", kept, routine=routine)
    )
    if as_json:
        typer.echo(json.dumps(asdict(result)))
    else:
        _print_balances(dict(result.balances_cents))
        typer.echo(f"\nTransactions checked: {result.transactions:,}. Rounds checked: {result.rounds:,}.")
        if kept:
            typer.echo(f"Checkpoints compared: {len(kept):,}.")
        for note in result.notes:
            typer.echo(note)
        for finding in result.findings:
            typer.echo(f"WRONG  {finding}")
        count = result.findings_count
        passed = "What is new balances to the cent." if result.routine else "The books balance to the cent."
        typer.echo(f"The audit failed. Findings: {count:,}." if count else passed)
    raise typer.Exit(1 if result.findings_count else 0)


def checkpoint(
    demo: options.Demo = None,
    data_dir: options.DataDir = None,
    database_url: options.DatabaseUrl = None,
    key_file: options.KeyFile = None,
    config: options.Config = None,
) -> None:
    """Print a signed checkpoint of the ledger and the trail, to keep somewhere else."""
    from fairhall._internal.office.audit import chain

    settings = options.load(
        config, demo=demo, data_dir=data_dir, database_url=database_url, key_file=key_file
    )
    typer.echo(options.with_store(settings, chain.checkpoint))


def _text_of(given: str) -> str:
    is_itself = given.strip().lower().startswith("fh1.") and not os.path.isfile(given)  # noqa: PTH113 (Path raises on a long name.)
    return given if is_itself else "\n".join(line for _, line in lines.numbered(given))


def _print_balances(balances: dict[str, int]) -> None:
    debits = sum(-amount for amount in balances.values() if amount < 0)
    credits_ = sum(amount for amount in balances.values() if amount > 0)
    rows = [("Account", "Debit", "Credit")]
    rows += [
        (name, dollars(-c) if c < 0 else "", dollars(c) if c >= 0 else "") for name, c in balances.items()
    ]
    rows += [("Total", dollars(debits), dollars(credits_))]
    for name, debit, credit in rows:
        typer.echo(f"{name:<26}{debit:>16}{credit:>16}".rstrip())
