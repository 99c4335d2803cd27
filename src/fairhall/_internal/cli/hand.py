"""`fairhall hand`."""

import json
from functools import partial
from typing import Annotated

import typer

from fairhall._internal.cli import lines, options
from fairhall._internal.rules.holdem import cards, explain, hands


def hand(
    given: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CARDS]", help="Five to seven cards. Without any, one hand a line from standard input."
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """The best five of five to seven cards."""
    if given:
        typer.echo(_answer(" ".join(given), as_json))
    else:
        lines.answer_each("-", partial(_answer, as_json=as_json))


def _answer(text: str, as_json: bool) -> str:
    best = hands.read_best(text)
    if as_json:
        return json.dumps({"category": best.category, "rank": best.rank, "cards": cards.names(best.cards)})
    return f"{' '.join(cards.names(best.cards))}: {explain.describe(best)} (rank {best.rank:,} of 7,462)"
