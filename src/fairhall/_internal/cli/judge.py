"""`fairhall judge`."""

import json
from typing import Annotated

import typer

from fairhall._internal import registry
from fairhall._internal.commandline import lines
from fairhall._internal.refusals import Malformed, without_repeats


def judge(
    file: Annotated[str, typer.Argument(help="JSON Lines, one game a line. Use - for standard input.")],
) -> None:
    """Say what each game pays under the production rules."""
    lines.answer_each(file, _judge)


def _judge(line: str) -> str:
    from fairhall._internal.proof import judging

    try:
        case = json.loads(line, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        where = f" ({error.msg} at column {error.colno})" if isinstance(error, json.JSONDecodeError) else ""
        raise Malformed("not-json", f"This is not JSON{where}. Give one whole game on each line.") from None
    if not isinstance(case, dict):
        raise Malformed("malformed", "Each line must be one JSON object.")
    name = case.get("game")
    if not isinstance(name, str) or name not in registry.PACKAGES:
        raise Malformed(
            "unknown-game",
            f'"game" must be one of {", ".join(registry.PACKAGES)}, not {json.dumps(name)[:40]}.',
        )
    return json.dumps(judging.judge(name, case))
