"""What a player may see. It is built from the balls shown or sent, and never from the seed."""

from dataclasses import dataclass
from datetime import datetime

from fairhall._internal.accounts.accounts import Account
from fairhall._internal.accounts.seats.seats import Seat
from fairhall._internal.games.starship import stored
from fairhall._internal.games.starship.rules import odds
from fairhall._internal.games.starship.rules.tables import MOST_CARDS, Table, Tier
from fairhall._internal.games.starship.stored import NAME, RULEBOOK, State, Stored
from fairhall._internal.money import Cents
from fairhall._internal.rules.bingo import Card, Placement, picker
from fairhall._internal.store import clock
from fairhall._internal.store.database import Store
from fairhall._internal.venues import offers
from fairhall._internal.venues.venues import Venue

_NOTHING = Cents(0)


@dataclass(slots=True)
class CardView:
    serial: int
    numbers: Card
    flashing: bool
    nearest: Placement
    """The squares of the placement that is closest to winning, or that won."""
    needs: tuple[int, ...]
    won_on_call: int | None
    prize_cents: Cents


@dataclass(frozen=True)
class StarshipGame:
    id: int
    state: State
    commitment: str
    pattern: str
    title: str
    price_cents: Cents
    stake_cents: Cents
    tiers: tuple[Tier, ...]
    balls: tuple[int, ...]
    cards: tuple[CardView, ...]
    won_cents: Cents
    ended_at: datetime | None


@dataclass(frozen=True)
class Turn:
    game: StarshipGame
    balance_cents: Cents


@dataclass(frozen=True)
class CardWin:
    serial: int
    won_on_call: int
    prize_cents: Cents


@dataclass(frozen=True)
class Run:
    """It has no cards, since the terminal holds them and can see where each ball falls."""

    state: State
    balls: tuple[int, ...]
    coming: tuple[int, ...]
    wins: list[CardWin]
    ended_at: datetime | None
    balance_cents: Cents


@dataclass(frozen=True)
class TierOdds:
    within_calls: int
    prize_cents: Cents
    one_in: float


@dataclass(frozen=True)
class TableView:
    pattern: str
    title: str
    placements: tuple[Placement, ...]
    price_cents: Cents
    tiers: tuple[TierOdds, ...]
    any_prize_one_in: float
    return_percent: float


@dataclass(frozen=True)
class StarshipLobby:
    now: datetime
    closed_because: str | None
    most_cards: int
    tables: tuple[TableView, ...]
    game: StarshipGame | None
    """The game to resume, if there is one."""


async def lobby(store: Store, seat: Seat) -> StarshipLobby:
    db = store.pool
    now = await clock.now(db)
    closed = await offers.why_closed(db, NAME, seat.venue, now)
    rules = await RULEBOOK.rules(db, store, await RULEBOOK.on_sale(db))
    game = (await stored.unfinished(db, store, seat.account_id)).get(seat.account_id)
    if closed and closed.code == offers.STOPPED and game and game.state == "playing":
        closed = None
    return StarshipLobby(
        now=seat.venue.local(now),
        closed_because=closed.sentence if closed else None,
        most_cards=MOST_CARDS,
        tables=tuple(map(_table, rules.tables)),
        game=_game(game, seat.venue) if game else None,
    )


async def recall(store: Store, seat: Seat, before: int, limit: int) -> list[StarshipGame]:
    games = await stored.last_finished(store.pool, store, seat.account_id, before, limit)
    return [_game(game, seat.venue) for game in games]


def turn(game: Stored, account: Account, moved_cents: int = 0) -> Turn:
    return Turn(_game(game, account.venue), Cents(account.balance_cents + moved_cents))


def run(game: Stored, coming: tuple[int, ...], account: Account, won_cents: int = 0) -> Run:
    return Run(
        state=game.state,
        balls=game.balls,
        coming=coming,
        wins=[CardWin(game.serials[win.card], win.call, win.prize_cents) for win in game.outcome.wins],
        ended_at=game.round.ended_at and account.venue.local(game.round.ended_at),
        balance_cents=Cents(account.balance_cents + won_cents),
    )


def _game(game: Stored, hall: Venue) -> StarshipGame:
    return StarshipGame(
        id=game.round.id,
        state=game.state,
        commitment=game.round.commitment.hex(),
        pattern=game.table.name,
        title=game.table.pattern.title,
        price_cents=game.table.price_cents,
        stake_cents=game.stake_cents,
        tiers=game.table.tiers,
        balls=game.balls,
        cards=tuple(_cards(game)),
        won_cents=Cents(sum(win.prize_cents for win in game.outcome.wins)),
        ended_at=game.round.ended_at and hall.local(game.round.ended_at),
    )


def _cards(game: Stored) -> list[CardView]:
    pattern, numbered = game.table.pattern, zip(game.serials, game.cards, strict=True)
    if not game.balls:  # Every card then lacks the same squares.
        nearest, needs = pattern.nearest(game.cards[0], ())
        pick = picker([game.cards[0].index(number) for number in needs])
        return [
            CardView(
                serial=serial,
                numbers=card,
                flashing=False,
                nearest=nearest,
                needs=pick(card),
                won_on_call=None,
                prize_cents=_NOTHING,
            )
            for serial, card in numbered
        ]
    found, wins, covered = [], {win.card: win for win in game.outcome.wins}, frozenset(game.balls)
    for place, (serial, card) in enumerate(numbered):
        win = wins.get(place)
        nearest, needs = pattern.nearest(card, set(game.balls[: win.call]) if win else covered)
        won_on, prize = (win.call, win.prize_cents) if win else (None, _NOTHING)
        found.append(
            CardView(
                serial=serial,
                numbers=card,
                flashing=place in game.flashing,
                nearest=nearest,
                needs=needs,
                won_on_call=won_on,
                prize_cents=prize,
            )
        )
    return found


def _table(table: Table) -> TableView:
    tiers = zip(table.tiers, odds.tier_chances(table), strict=True)
    return TableView(
        pattern=table.name,
        title=table.pattern.title,
        placements=table.pattern.placements,
        price_cents=table.price_cents,
        tiers=tuple(
            TierOdds(tier.within_calls, tier.prize_cents, round(float(1 / chance), 1))
            for tier, chance in tiers
            if chance
        ),
        any_prize_one_in=round(float(1 / odds.hit_rate(table)), 1),
        return_percent=round(float(100 * odds.return_to_player(table)), 2),
    )
