"""`fairhall odds`. A flag that is left out has the production default."""

import secrets
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from fairhall._internal.cli import extra, options, progress
from fairhall._internal.cli.odds import flags, showing
from fairhall._internal.money import dollars, read_dollars
from fairhall._internal.refusals import Malformed
from fairhall._internal.rules.big import terms as big_terms
from fairhall._internal.rules.bingo import Pattern
from fairhall._internal.rules.holdem import terms as holdem_terms

T = TypeVar("T", big_terms.Terms, holdem_terms.Terms)

app = typer.Typer(help="A game's odds sheet, from the production rules.")

_BIG, _HOLDEM = big_terms.Terms(), holdem_terms.Terms()
_MOST_PRICE_CENTS = 100_000

Html = Annotated[
    Path | None, typer.Option(help="Also write the sheet, with charts, to this file.", show_default=False)
]
Seed = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", help="The same seed gives the same figures.", show_default="random"),
]


@app.command()
def starship(
    table: Annotated[
        Path | None,
        typer.Option(
            help="A proposed prize table: CSV with pattern, price, calls and prize.", show_default=False
        ),
    ] = None,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Print the tables as CSV, to start a proposal from.")
    ] = False,
    as_json: options.AsJson = False,
    html: Html = None,
) -> None:
    """Exact odds of every tier, and each table's hit rate, return and standard deviation."""
    from fairhall._internal.cli.odds import proposal, starship
    from fairhall._internal.rules.starship.tables import PUBLISHED

    if as_csv and (as_json or html):
        raise Malformed("usage", "--csv does not go with --json or --html.")
    showing.check_page(html)
    rules, warnings = proposal.read(table) if table else (PUBLISHED, [])
    for sentence in warnings:
        options.say(sentence)
    if as_csv:
        options.start_csv()
        typer.echo(proposal.written(rules), nl=False)
    else:
        showing.show(starship.sheet(rules, table.name if table else None), as_json, html)


@app.command()
def big(
    price: Annotated[
        int | None, flags.read_by(read_dollars, "DOLLARS", "Of a card.", dollars(_BIG.price_cents))
    ] = None,
    part1: Annotated[Pattern | None, flags.pattern("Part 1", _BIG.part1)] = None,
    part2: Annotated[Pattern | None, flags.pattern("Part 2", _BIG.part2)] = None,
    consolation: Annotated[Pattern | None, flags.pattern("The Consolation", _BIG.consolation)] = None,
    part1_rate: Annotated[int | None, flags.rate("Part 1", _BIG.part1_rate)] = None,
    part2_rate: Annotated[int | None, flags.rate("Part 2", _BIG.part2_rate)] = None,
    consolation_rate: Annotated[int | None, flags.rate("The Consolation", _BIG.consolation_rate)] = None,
    jackpot_rate: Annotated[int | None, flags.rate("The Jackpot Pool", _BIG.jackpot_rate)] = None,
    level: Annotated[
        list[big_terms.Level] | None,
        flags.read_by(
            flags.read_level,
            "CALLS=DOLLARS",
            "A Jackpot level. Repeat it for each, from the best.",
            ", ".join(f"{level.within_calls}={level.prize_cents // 100}" for level in _BIG.levels),
        ),
    ] = None,
    cards: Annotated[
        list[int], typer.Option(min=1, max=100_000, metavar="N", help="Cards in play. It can be repeated.")
    ] = [6, 30, 90, 300, 900],  # noqa: B006
    games: Annotated[int, typer.Option(min=1, max=10**7, help="Games for each number of cards.")] = 100_000,
    seed: Seed = None,
    as_json: options.AsJson = False,
    html: Html = None,
) -> None:
    """Exact Jackpot odds, and by simulation the game's length, ties, return and reserve."""
    from fairhall._internal.cli.odds import big

    terms = _with(
        _BIG,
        price_cents=price,
        part1=part1,
        part2=part2,
        consolation=consolation,
        part1_rate=part1_rate,
        part2_rate=part2_rate,
        consolation_rate=consolation_rate,
        jackpot_rate=jackpot_rate,
        levels=tuple(level) if level else None,
    )
    if not 1 <= terms.price_cents <= _MOST_PRICE_CENTS:
        raise Malformed("price", f"A card costs from {dollars(1)} to {dollars(_MOST_PRICE_CENTS)}.")
    big_terms.check(terms)
    showing.check_page(html)
    sheet = big.sheet(terms)
    if extra.installed():
        from fairhall._internal.cli.odds import big_simulated
        from fairhall._internal.lab.blocks import Run

        with progress.shown() as report:
            sheet = big_simulated.added_to(sheet, Run(_seed(seed), report), terms, sorted(set(cards)), games)
    else:
        options.say(f"This is the exact part. The simulations need the lab extra. {extra.INSTALL}")
    showing.show(sheet, as_json, html)


@app.command()
def holdem(
    draws: Annotated[
        int, typer.Option(min=1, max=10**11, help="Draws with all 630 pairs sold.")
    ] = 20_000_000,
    pool_rate: Annotated[int | None, flags.rate("The pool", _HOLDEM.pool_rate)] = None,
    jackpot_rate: Annotated[int | None, flags.rate("The Bad Beat jackpot", _HOLDEM.jackpot_rate)] = None,
    jackpot_restart: Annotated[
        int | None,
        flags.read_by(
            read_dollars, "DOLLARS", "What the jackpot restarts from.", dollars(_HOLDEM.jackpot_restart_cents)
        ),
    ] = None,
    seed: Seed = None,
    as_json: options.AsJson = False,
    html: Html = None,
) -> None:
    """By simulation: the odds of each prize, the worth of each starting hand, and what raising gains."""
    extra.require("odds holdem")
    terms = _with(
        _HOLDEM, pool_rate=pool_rate, jackpot_rate=jackpot_rate, jackpot_restart_cents=jackpot_restart
    )
    if terms.pool_rate + terms.jackpot_rate > 10_000:
        raise Malformed("rates", "The pool and the jackpot cannot take more than all of the sales.")
    showing.check_page(html)

    from fairhall._internal.cli.odds import holdem
    from fairhall._internal.lab.blocks import Run

    with progress.shown() as report:
        sheet = holdem.sheet(Run(_seed(seed), report), terms, draws)
    showing.show(sheet, as_json, html)


def _with(terms: T, **given: Any) -> T:
    return replace(terms, **{name: value for name, value in given.items() if value is not None})


def _seed(given: int | None) -> int:
    return secrets.randbelow(10**9) if given is None else given
