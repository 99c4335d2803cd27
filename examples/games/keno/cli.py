"""`odds keno` and `rng keno`."""

import typer

from fairhall._internal.commandline.outcomes import Outcomes

from . import rules

RNG_HELP = "The 4 balls of a draw on each line."


def odds() -> None:
    """Exact odds of each prize, and the return."""
    for hits in rules.Terms().prizes:
        typer.echo(f"{hits} hits: 1 in {float(1 / rules.chance(hits)):.2f}")
    typer.echo(f"Return: {float(rules.return_to_player(rules.Terms())):.2%}")


def outcomes() -> Outcomes:
    from . import proof

    return Outcomes(derive=proof.draw_balls, values=rules.NUMBERS, name=str, length=rules.DRAWN, noun="balls")
