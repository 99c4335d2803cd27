"""BIG in the office's reports, and what its terms return."""

from typing import NamedTuple, get_args

from fairhall._internal.accounts import numbers
from fairhall._internal.games.big import books
from fairhall._internal.games.big.commands import jackpots, sales
from fairhall._internal.games.big.rules import terms as rules
from fairhall._internal.games.big.rules.prizes import HALL_POOLS
from fairhall._internal.games.big.rules.terms import Extra, Funder, Terms
from fairhall._internal.games.big.stored import NAME, RULEBOOK
from fairhall._internal.ledger.totals import Period
from fairhall._internal.money import dollars, percent
from fairhall._internal.rounds.accounting import Accounting, InPlay, Liability, Performance, PrizePaper
from fairhall._internal.rounds.rulebook import Appraisal
from fairhall._internal.rules import bands
from fairhall._internal.rules.bingo import Pattern
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query


def appraise(terms: Terms) -> Appraisal:
    rules.check(terms)
    figures = {
        "Return, before any Bonus or Contingency": percent(
            _pool_part(terms) + float(rules.jackpot_cost(terms)) / terms.price_cents
        ),
        "Price of a card": dollars(terms.price_cents),
        "Most cards for a player": str(terms.most_cards),
        "Fewest players": str(terms.least_players),
        "Part 1": f"{_name(terms.part1)}, {percent(terms.part1_rate, 10_000)} of sales",
        "Part 2": f"{_name(terms.part2)}, {percent(terms.part2_rate, 10_000)} of sales",
        "Consolation": f"{_name(terms.consolation)}, {percent(terms.consolation_rate, 10_000)} of sales",
        "Jackpot Pool": f"{percent(terms.jackpot_rate, 10_000)} of sales",
        "Jackpots": ", ".join(
            f"{dollars(level.prize_cents)} in {level.within_calls}" for level in terms.levels
        ),
        "Largest Jackpot that is credited": dollars(terms.credited_up_to_cents),
        "Longest outage": f"{terms.outage_seconds} seconds",
    }
    for extra in terms.extras:
        halls = "every hall" if extra.venue_ids is None else f"halls {', '.join(map(str, extra.venue_ids))}"
        figures[f"{extra.kind.title()} at {halls}"] = _describe(extra)
    return Appraisal(figures, rules.warnings(terms))


def _name(pattern: Pattern) -> str:
    """A title could hide what a pattern really is, so one that is not ours is spelt out."""
    if pattern in rules.PATTERNS.values():
        return pattern.title
    squares = " or ".join(
        "-".join(str(square + 1) for square in placement) for placement in pattern.placements
    )
    return f"{pattern.title} (squares {squares})"


def _describe(extra: Extra) -> str:
    within = f" within {extra.within_calls} calls" if extra.within_calls else ""
    effect = (
        (
            f"From sales of {dollars(extra.least_sales_cents)}, "
            f"where it adds up to {percent(extra.prize_cents, extra.least_sales_cents)}"
        )
        if extra.least_sales_cents
        else "In every game, however small, so there is no limit on what it adds"
    )
    return (
        f"{dollars(extra.prize_cents)} for {_name(extra.pattern)}{within}, from {extra.funded_by}. "
        f"{effect} to the return."
    )


def _pool_part(terms: Terms) -> float:
    return (terms.part1_rate + terms.part2_rate + terms.consolation_rate) / 10_000


async def _performance(tx: Tx, store: Store, period: Period) -> list[Performance]:
    splits = [move for move in period.moves if (move.account, move.kind) == (books.STAKES, "split")]
    stakes, pooled, cost = sum(move.debit_cents for move in splits), 0.0, 0.0
    bets: list[bands.Bet] = []
    for version in {move.terms or "" for move in splits}:
        terms = await RULEBOOK.rules(tx, store, int(version))
        sold = -period.moved(books.STAKES, "split", terms=version)
        chances = zip(rules.jackpot_chances(terms), terms.levels, strict=True)
        bets.append(
            (sold // terms.price_cents, [(float(chance), level.prize_cents) for chance, level in chances])
        )
        pooled += sold * _pool_part(terms)
        cost += sold / terms.price_cents * float(rules.jackpot_cost(terms))
    if not stakes:
        return []
    # A pool pays all that it is given, sooner or later, so its band is what was carried in and out.
    rounding = len(HALL_POOLS) * sum(move.entries for move in splits)
    pool_band = max(0, pooled - period.closing[books.POOLS] - rounding), pooled + period.opening[books.POOLS]
    extras = sum(
        move.debit_cents
        for move in period.moves
        if (move.game, move.kind) == (NAME, "prize") and move.account in get_args(Funder)
    )
    # The cost is of cards claimed in time and not forestalled, so only the upper bound holds.
    return [
        Performance("Pools", stakes, -period.moved(books.POOLS, "prize"), pooled, pool_band),
        Performance(
            "Jackpots",
            stakes,
            -period.moved(books.JACKPOT_POOL, "prize"),
            cost,
            (0, bands.prize_band(bets)[1]),
        ),
        *([Performance("Bonus and Contingency", stakes, extras)] if extras else []),
    ]


class _Unfinished(NamedTuple):
    round_id: int
    number: int
    state: str
    cents: int


_IN_PLAY = Query[_Unfinished, int](
    """SELECT round_id, number, state, count(*) * (v.rules ->> 'price_cents')::int AS cents
       FROM big_games JOIN big_cards USING (round_id) JOIN rounds r ON r.id = round_id
       JOIN rule_versions v ON (v.game, v.version) = (r.game, r.rule_version)
       WHERE hall_id = $1 AND state IN ('selling', 'playing') GROUP BY 1, 2, 3, v.rules ORDER BY 1"""
)


async def _in_play(db: Reader, venue_id: int) -> list[InPlay]:
    rows = await db.all(_IN_PLAY(venue_id))
    about = {
        "selling": "has not started, and its cards are refunded at the close",
        "playing": "is being called",
    }
    return [
        InPlay(round_id, f"Game {number} {about[state]}", cents) for round_id, number, state, cents in rows
    ]


ACCOUNTING = Accounting(
    _performance,
    _in_play,
    liabilities={
        books.STAKES: Liability("BIG Bingo cards not yet played out", shared=False),
        books.POOLS: Liability("BIG Bingo pools carried forward", shared=False),
        books.JACKPOT_POOL: Liability("BIG Bingo Jackpot Pool"),
        books.CLAIMS: Liability("BIG Bingo Jackpots not yet claimed"),
    },
    jackpot_account=books.JACKPOT_POOL,
    lapses_credits=True,
    refund_unplayed=sales.refund_unplayed,
    paper=PrizePaper(numbers.FIRST_DIGITS["jackpot"], jackpots.examine, jackpots.pay),
)
