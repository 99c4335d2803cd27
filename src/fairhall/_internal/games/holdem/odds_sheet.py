"""Hold'em's odds sheet, all of it simulated."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from fairhall._internal.commandline.sheet_output import one_in, percent, rate
from fairhall._internal.games.holdem.lab import odds, raising
from fairhall._internal.games.holdem.lab.odds import Sale
from fairhall._internal.games.holdem.lab.raising import Gains, StartingHands
from fairhall._internal.games.holdem.rules.cards import RANKS
from fairhall._internal.games.holdem.rules.terms import MOST_SHARES, SHARE_CENTS, Terms
from fairhall._internal.lab.blocks import Run
from fairhall._internal.lab.intervals import Estimate
from fairhall._internal.lab.sheet import Bars, Grid, Intervals, Lines, Section, Sheet
from fairhall._internal.money import dollars

PUBLISHED = {"A": 5.33, "B": 763.40, "C": 31_719.44, "any": 5.29}  # (10)

_TITLES = {"A": "A", "B": "B", "C": "C", "any": "Any"}
_KNOWLEDGE = {"own_cards": "The ticket", "set_aside": "The 16 set aside"}


def sheet(run: Run, terms: Terms, draws: int) -> Sheet:
    # The other studies score every pocket apart, which takes far longer for each draw.
    fewer = min(max(draws // 50, 4000), 20_000_000)
    sets = max(fewer // (2 * raising.DEALS_A_SET), 4)
    prizes, sales = odds.with_all_sold(run, draws), odds.by_tickets_sold(run, fewer)
    hands = raising.starting_hands(run, terms, fewer)
    gains = {"own_cards": hands.gains, "set_aside": raising.knowing_the_set_aside(run, terms, sets)}
    return Sheet(
        "Pacific Hold'em Poker",
        [
            f"The pool takes {rate(terms.pool_rate)} of sales, and the Bad Beat jackpot {rate(terms.jackpot_rate)}. "
            f"The jackpot restarts from {dollars(terms.jackpot_restart_cents)}.",
            f"Simulated with seed {run.seed}. The intervals count draws, since the tickets in one draw win together.",
        ],
        [
            _prizes(prizes, draws),
            _sales(terms, sales, fewer),
            _worth(hands, fewer),
            _raising(terms, gains, sets),
        ],
        {
            "draws": draws,
            "seed": run.seed,
            "prizes": {
                prize: _odds(chance)
                | {"published": PUBLISHED[prize], "published_within": _within(prize, chance)}
                for prize, chance in prizes.items()
            },
            "study_draws": fewer,
            "by_tickets_sold": [
                {
                    "tickets": sale.tickets,
                    "prizes": {prize: _odds(chance) for prize, chance in sale.prizes.items()},
                    "jackpot_won": _odds(sale.jackpot_won),
                    "return": _return(terms, sale),
                }
                for sale in sales
            ],
            "starting_hands": {hand: asdict(worth) for hand, worth in hands.worth.items()},
            "raising": {name: asdict(gain) for name, gain in gains.items()},
        },
    )


def _odds(chance: Estimate) -> dict[str, float | None]:
    """A prize that was never won has only a low end."""
    ends = {"one_in": chance.value, "low": chance.high, "high": chance.low}
    return {name: 1 / end if end else None for name, end in ends.items()}


def _within(prize: str, chance: Estimate) -> bool:
    return chance.low <= 1 / PUBLISHED[prize] <= chance.high


def _return(terms: Terms, sale: Sale) -> float:
    restarts = sale.jackpot_won.value * terms.jackpot_restart_cents / (sale.tickets * SHARE_CENTS)
    return (terms.pool_rate + terms.jackpot_rate) / 10_000 + restarts


def _seen(chance: float, figures: int = 5) -> str:
    return one_in(chance, max(0, figures - len(str(int(1 / chance))))) if chance else "not seen"


def _interval(chance: Estimate, figures: int = 5) -> str:
    low = _seen(chance.high, figures)
    return f"{low} to {_seen(chance.low, figures)}" if chance.low else f"over {low}"


def _prizes(prizes: Mapping[str, Estimate], draws: int) -> Section:
    apart = {
        prize: tuple(
            100 * (1 / (end * PUBLISHED[prize]) - 1) for end in (chance.high, chance.value, chance.low)
        )
        for prize, chance in prizes.items()
        if chance.low
    }
    spans = {_TITLES[prize]: (low, value, high) for prize, (low, value, high) in apart.items()}
    return Section(
        title="The odds of each prize",
        note=f"For one ticket, over {draws:,} draws with all 630 pairs sold. "
        "The published odds are given as approximate.",
        headings=["Prize", "1 in", "95% interval", "Published", "Difference", "Published is"],
        rows=[
            [
                _TITLES[prize],
                _seen(chance.value),
                _interval(chance),
                f"{PUBLISHED[prize]:,.2f}",
                f"{apart[prize][1]:+,.2f}%" if prize in apart else "",
                "inside" if _within(prize, chance) else "outside",
            ]
            for prize, chance in prizes.items()
        ],
        chart=Intervals("Difference from the published odds, %", spans),
    )


def _sales(terms: Terms, sales: Sequence[Sale], draws: int) -> Section:
    return Section(
        title="By tickets sold",
        note=f"One ticket's odds, as 1 in so many, over {draws:,} draws. "
        "B and C go to the best tickets sold, so they are "
        "easier to win among few. The return is that of both pools, with the jackpot's restarts.",
        headings=["Tickets", "A", "B", "C", "C, 95% interval", "Any", "Return"],
        rows=[
            [
                str(sale.tickets),
                *(_seen(sale.prizes[prize].value, 3) for prize in "ABC"),
                _interval(sale.prizes["C"], 3),
                _seen(sale.prizes["any"].value, 3),
                percent(_return(terms, sale), 1),
            ]
            for sale in sales
        ],
        chart=Lines(
            "Tickets sold",
            "1 in",
            {
                title: {sale.tickets: 1 / chance for sale in sales if (chance := sale.prizes[prize].value)}
                for prize, title in _TITLES.items()
            },
            logarithmic=True,
        ),
    )


def _worth(hands: StartingHands, draws: int) -> Section:
    worth, ranks = {hand: estimate.value for hand, estimate in hands.worth.items()}, RANKS[::-1]
    cells, aces = [f"{value:.2f}" for value in worth.values()], hands.worth["AA"]
    return Section(
        title="The worth of each starting hand",
        note=f"What a share takes from the pool, in average shares, over {draws:,} draws "
        "with all 630 pairs sold. Suited "
        f"hands are above the diagonal. For two aces the 95% interval is {aces.low:.2f} to {aces.high:.2f}.",
        headings=["", *ranks],
        rows=[[rank, *cells[row * len(ranks) :][: len(ranks)]] for row, rank in enumerate(ranks)],
        chart=Grid(worth),
    )


def _raising(terms: Terms, gains: Mapping[str, Gains], sets: int) -> Section:
    crowds = {
        "Once": {_KNOWLEDGE[name]: gain.sold_once for name, gain in gains.items()},
        "Many times": {_KNOWLEDGE[name]: gain.sold_often for name, gain in gains.items()},
    }
    return Section(
        title="Raising well",
        note=f"What the pool returns on all that one player stakes, "
        f"if they raise to {dollars(MOST_SHARES * SHARE_CENTS)} "
        f"whenever it pays and nobody else raises. Without raising it returns {rate(terms.pool_rate)}. A raise gains "
        "less in a small draw, where it shares with few but itself. Each choice is measured on draws that it was "
        f"not learnt from, and the set-aside cards over {sets:,} sets.",
        headings=["The player knows", "Each pair is sold", "Tickets raised", "Return", "95% interval"],
        rows=[
            [
                known,
                crowd,
                percent(strategy.raised, 1),
                percent(strategy.returned.value, 1),
                f"{percent(strategy.returned.low, 1)} to {percent(strategy.returned.high, 1)}",
            ]
            for crowd, strategies in crowds.items()
            for known, strategy in strategies.items()
        ],
        chart=Bars(
            "Return, %",
            ["Never raising", *(f"Knowing {known.lower()}" for known in _KNOWLEDGE.values())],
            {
                f"Each pair sold {crowd.lower()}": [
                    terms.pool_rate / 100,
                    *(100 * strategy.returned.value for strategy in strategies.values()),
                ]
                for crowd, strategies in crowds.items()
            },
        ),
    )
