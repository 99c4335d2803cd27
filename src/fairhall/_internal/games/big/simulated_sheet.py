"""The simulated part of BIG's odds sheet."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from math import ceil

from fairhall._internal.commandline.sheet_output import percent
from fairhall._internal.games.big.lab import games, reserve
from fairhall._internal.games.big.lab.games import Crowd
from fairhall._internal.games.big.lab.reserve import SURVIVALS, Need
from fairhall._internal.games.big.rules import odds, prizes
from fairhall._internal.games.big.rules.terms import Terms
from fairhall._internal.lab.blocks import Run
from fairhall._internal.lab.sheet import Bars, Lines, Section, Sheet

_POOLS = dict(zip(prizes.HALL_POOLS, ("Part 1", "Part 2", "Consolation"), strict=True))
_FEWEST_HISTORIES, _MOST_HISTORIES = 5000, 1_000_000


def added_to(exact: Sheet, run: Run, terms: Terms, cards: Sequence[int], count: int) -> Sheet:
    crowds = [games.simulate(run, terms, in_play, count) for in_play in cards]
    returns = {crowd.cards: _return(terms, crowd) for crowd in crowds}
    histories = min(max(count, _FEWEST_HISTORIES), _MOST_HISTORIES)
    needs = reserve.simulate(run, terms, histories)
    return replace(
        exact,
        basis=[*exact.basis, f"Simulated: {count:,} games for each number of cards, with seed {run.seed}."],
        sections=[
            *exact.sections,
            _lengths(crowds),
            _ties(crowds),
            _returns(returns),
            _reserve(needs, histories),
        ],
        figures={
            **exact.figures,
            "games": count,
            "seed": run.seed,
            "by_cards": [
                asdict(crowd) | {"mean_calls": crowd.mean_calls, "return": returns[crowd.cards]}
                for crowd in crowds
            ],
            "reserve": [asdict(need) for need in needs],
        },
    )


def _return(terms: Terms, crowd: Crowd) -> dict[str, float]:
    sales = crowd.cards * terms.price_cents
    funded = prizes.fund(terms, {}, sales)
    parts = {
        "paid": sum(pool.paid for pool in crowd.pools.values()),
        "carried": sum(max(0, funded[name] / sales - pool.paid) for name, pool in crowd.pools.items()),
        "jackpots": odds.jackpot_cost_among(terms, crowd.cards) / terms.price_cents,
    }
    return parts | {"total": sum(parts.values())}


def _lengths(crowds: Sequence[Crowd]) -> Section:
    return Section(
        title="The length of a game",
        note="In calls. More cards bring an earlier end.",
        headings=["Cards in play", "Mean", "5% are over by", "Half by", "95% by"],
        rows=[
            [
                f"{crowd.cards:,}",
                f"{crowd.mean_calls:.2f}",
                *(str(crowd.ended_by(f)) for f in (0.05, 0.5, 0.95)),
            ]
            for crowd in crowds
        ],
        chart=Lines(
            "The last call",
            "Games, %",
            {f"{c.cards:,} cards": {call: 100 * part for call, part in c.ended_on.items()} for c in crowds},
        ),
    )


def _ties(crowds: Sequence[Crowd]) -> Section:
    return Section(
        title="Ties",
        note="The games in which two or more cards share a prize.",
        headings=["Cards in play", *_POOLS.values()],
        rows=[
            [f"{crowd.cards:,}", *(percent(crowd.pools[pool].tied, 1) for pool in _POOLS)] for crowd in crowds
        ],
        chart=Bars(
            "Games, %",
            [f"{crowd.cards:,} cards" for crowd in crowds],
            {title: [100 * crowd.pools[pool].tied for crowd in crowds] for pool, title in _POOLS.items()},
        ),
    )


def _returns(returns: dict[int, dict[str, float]]) -> Section:
    return Section(
        title="Return to the player",
        note="As a part of sales. Odd cents and pools that nobody won are carried, and paid in a later game. "
        "The Jackpots are too rare to simulate, so they are calculated: "
        "the first full card ends the game for all the others.",
        headings=["Cards in play", "Pools paid", "Pools carried", "Jackpots", "Return"],
        rows=[[f"{cards:,}", *map(percent, parts.values())] for cards, parts in returns.items()],
    )


def _reserve(needs: Sequence[Need], histories: int) -> Section:
    chances = {chance: f"{chance * 100:g}%" for chance in SURVIVALS}
    return Section(
        title="The reserve",
        note=f"Over {histories:,} histories that start with an empty Jackpot Pool: how often the pool falls short, "
        "and the reserve that is enough to pay every Jackpot. What the reserve adds is never paid back.",
        headings=["Cards sold", "Needed at all", *(f"Enough in {name}" for name in chances.values())],
        rows=[
            [
                f"{need.cards_sold:,}",
                percent(need.drawn_on, 1),
                *(f"${ceil(cents / 100):,}" for cents in need.reserve_cents.values()),
            ]
            for need in needs
        ],
        chart=Bars(
            "Thousands of dollars",
            [f"{need.cards_sold:,} cards" for need in needs],
            {
                name: [need.reserve_cents[chance] / 100_000 for need in needs]
                for chance, name in chances.items()
            },
        ),
    )
