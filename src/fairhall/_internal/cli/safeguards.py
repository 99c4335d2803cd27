"""`fairhall safeguards` and `erase`."""

from typing import Annotated

import typer

from fairhall._internal.commandline import options
from fairhall._internal.refusals import Malformed

app = typer.Typer(help="The way back when too few managers are left to confirm a login.")


@app.command()
def recover(
    username: Annotated[
        str, typer.Argument(help="An administrator's username, or a new one.", show_default=False)
    ],
    name: Annotated[
        str | None, typer.Option(help="The person's name, for a new login.", show_default=False)
    ] = None,
    demo: options.Demo = None,
    data_dir: options.DataDir = None,
    database_url: options.DatabaseUrl = None,
    key_file: options.KeyFile = None,
    config: options.Config = None,
) -> None:
    """Make or reset an administrator, and confirm them, with no second person. It raises an alert."""
    from pydantic import TypeAdapter, ValidationError

    from fairhall._internal.http.fields import Name, Username
    from fairhall._internal.refusals import describe_invalid
    from fairhall._internal.staff.founders import RecoverAdministrator
    from fairhall._internal.staff.sign_in_codes import DAYS
    from fairhall._internal.store.pipeline import run

    try:
        username, name = TypeAdapter(tuple[Username, Name | None]).validate_python((username, name))
    except ValidationError as error:
        raise Malformed("malformed", f"Check the username and the name: {describe_invalid(error)}.") from None
    settings = options.load(
        config, demo=demo, data_dir=data_dir, database_url=database_url, key_file=key_file
    )
    code = options.with_store(settings, lambda store: run(store, RecoverAdministrator(username, name)))
    typer.echo(code)
    options.say(
        f'Give this code to {username} alone. At /office they press "I have a one-time code", within {DAYS} days.'
    )


def erase(
    demo: options.Demo = None,
    data_dir: options.DataDir = None,
    database_url: options.DatabaseUrl = None,
    key_file: options.KeyFile = None,
    config: options.Config = None,
) -> None:
    """Erase the personal details that are older than the setting erase_after_days. A server does this daily."""
    from fairhall._internal.office.privacy import erasure

    settings = options.load(
        config, demo=demo, data_dir=data_dir, database_url=database_url, key_file=key_file
    )
    erased = options.with_store(settings, erasure.erase_now)
    typer.echo(
        "\n".join(f"{table}: {count:,}" for table, count in erased.items()) or "Nothing is due to be erased."
    )
