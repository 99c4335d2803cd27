"""BIG Bingo: at a terminal, on the console and the display, and its Jackpot claims."""

from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from fairhall.accounts import numbers
from fairhall.accounts.seats import Seat
from fairhall.games.big import console, disputes, jackpots, marks, sales, views
from fairhall.games.big.halls import Programme
from fairhall.games.big.jackpots import Jackpot
from fairhall.games.big.stored import RULEBOOK
from fairhall.rules.big import terms
from fairhall.rules.big.terms import Extra, ExtraKind, Funder, Terms
from fairhall.venues.staff import Staff
from fairhall.web.access import (
    Administrator,
    BingoCaller,
    Cashier,
    HallSupervisor,
    InHall,
    Once,
    Overseer,
    PayoutOfficer,
    Seated,
    Terminal,
    TheStore,
)
from fairhall.web.fields import (
    Amount,
    Body,
    Count,
    Flag,
    Id,
    IdentityBody,
    LoginBody,
    Name,
    Number,
    PathId,
    Reason,
    Secret,
    WallTime,
)

router = APIRouter(prefix="/big", tags=["BIG Bingo"])

_MOST_CARDS = 99

CardLimit = Annotated[int, Field(strict=True, ge=3, le=_MOST_CARDS, multiple_of=3)]
Pace = Annotated[float, Field(strict=True, ge=1, le=30)]
Rate = Annotated[int, Field(strict=True, ge=0, le=10_000)]
Call = Annotated[int, Field(strict=True, ge=0, le=45)]


class Order(Body):
    cards: Count
    price_cents: Amount


class Exchange(Body):
    serials: Annotated[list[Count], Field(min_length=1, max_length=_MOST_CARDS)]


class CardMarks(Body):
    serial: Count
    numbers: Annotated[list[Count], Field(max_length=9)]


class Marks(Body):
    """`call` is the last call that the player has seen. With no cards, every called number on every card."""

    call: Call
    cards: Annotated[list[CardMarks], Field(max_length=_MOST_CARDS)] | None = None


class PaceChange(Body):
    call_seconds: Pace


class Hold(Body):
    held: Flag


class Reference(Body):
    account: Number


class Void(Body):
    reason: Reason
    second: LoginBody | None = None


class Dispute(Reference):
    game_number: Id | None = None


class ProgrammeBody(Body):
    break_seconds: Annotated[int, Field(strict=True, ge=1, le=86_400)] | None = None
    start_times: Annotated[list[WallTime], Field(max_length=200)] = Field(default_factory=list)
    call_seconds: Pace = 3
    most_cards: CardLimit = 30


class ExtraBody(Body):
    kind: ExtraKind
    pattern: Name
    prize_cents: Amount
    within_calls: Annotated[int, Field(strict=True, ge=1, le=45)] | None = None
    funded_by: Funder
    least_sales_cents: Annotated[int, Field(strict=True, ge=0, le=10**12)] = 0
    venue_ids: Annotated[tuple[Id, ...], Field(max_length=1000)] | None = None


class TermsBody(Body):
    """A field that is left out goes back to its default."""

    price_cents: Annotated[int, Field(strict=True, ge=1, le=100_000)] = Terms.price_cents
    most_cards: CardLimit = Terms.most_cards
    least_players: Annotated[int, Field(strict=True, ge=1, le=1000)] = Terms.least_players
    part1: Name = "one-line"
    part2: Name = "letter-x"
    consolation: Name = "full-card"
    part1_rate: Rate = Terms.part1_rate
    part2_rate: Rate = Terms.part2_rate
    consolation_rate: Rate = Terms.consolation_rate
    jackpot_rate: Rate = Terms.jackpot_rate
    outage_seconds: Annotated[int, Field(strict=True, ge=5, le=3600)] = Terms.outage_seconds
    extras: Annotated[list[ExtraBody], Field(max_length=200)] = Field(default_factory=list)


@dataclass(frozen=True)
class TermsView:
    terms: Terms
    warnings: list[str]


class Registration(Reference):
    pin: Secret
    identity: IdentityBody


class Slip(Body):
    control_number: Number


class JackpotClaim(Slip):
    identity: IdentityBody
    form_signed: Flag


@router.get("")
async def read_hall(caller: InHall, store: TheStore) -> views.HallView:
    """The game in play, the one on sale and the last one. A player also gets their own cards and marks."""
    hall = caller.workplace if isinstance(caller, Staff) else caller.venue
    return await views.hall_view(store, hall.id, caller.account_id if isinstance(caller, Seat) else None)


@router.put("/heard", status_code=204)
async def report_heard(terminal: Terminal, store: TheStore) -> None:
    """A terminal sends this on each of its hall's BIG events. If none does, the calls hold."""
    await marks.heard(store.pool, terminal.venue.id)


@router.get("/games")
async def recall_big_games(seat: Seated, store: TheStore) -> list[views.GameView]:
    return await views.recall(store, seat.venue.id, seat.account_id)


@router.post("/games/{game_id}/cards", status_code=201)
async def buy_cards(
    seat: Seated, retry: Once, store: TheStore, game_id: PathId, body: Order
) -> sales.Holding:
    return await sales.buy(store, retry, seat, game_id, body.cards, body.price_cents)


@router.post("/games/{game_id}/exchanges")
async def exchange_big_cards(seat: Seated, store: TheStore, game_id: PathId, body: Exchange) -> sales.Holding:
    return await sales.exchange(store, seat, game_id, body.serials)


@router.post("/games/{game_id}/refunds", status_code=201)
async def hand_back_cards(
    seat: Seated, retry: Once, store: TheStore, game_id: PathId, body: Body
) -> sales.Holding:
    return await sales.hand_back(store, retry, seat, game_id)


@router.post("/games/{game_id}/marks")
async def mark_cards(seat: Seated, store: TheStore, game_id: PathId, body: Marks) -> marks.Marked:
    """A card whose marks then cover an open pattern is claimed."""
    named = None if body.cards is None else {card.serial: card.numbers for card in body.cards}
    return await marks.mark(store, seat, game_id, body.call, named)


@router.post("/games", status_code=204)
async def open_sales(caller: BingoCaller, store: TheStore) -> None:
    await console.open_sales(store, caller)


@router.post("/games/{game_id}/start", status_code=204)
async def start_big_game(caller: BingoCaller, store: TheStore, game_id: PathId) -> None:
    await console.start(store, caller, game_id)


@router.put("/games/{game_id}/pace", status_code=204)
async def set_pace(caller: BingoCaller, store: TheStore, game_id: PathId, body: PaceChange) -> None:
    await console.set_pace(store, caller, game_id, body.call_seconds)


@router.put("/games/{game_id}/hold", status_code=204)
async def hold_game(caller: BingoCaller, store: TheStore, game_id: PathId, body: Hold) -> None:
    await console.hold(store, caller, game_id, body.held)


@router.get("/games/{game_id}/players")
async def list_entrants(caller: BingoCaller, store: TheStore, game_id: PathId) -> list[console.Entrant]:
    return await console.entrants(store.pool, store, caller.workplace.id, game_id)


@router.post("/games/{game_id}/spoken-claims")
async def enter_spoken_claim(
    caller: BingoCaller, store: TheStore, game_id: PathId, body: Reference
) -> list[int]:
    """The serials of the account's cards that have an open pattern. None is a false claim."""
    return await console.spoken_claim(
        store, caller, game_id, numbers.read(body.account, numbers.ACCOUNT_DIGITS)
    )


@router.post("/games/{game_id}/void", status_code=204)
async def void_game(caller: BingoCaller, store: TheStore, game_id: PathId, body: Void) -> None:
    """A game can be voided only once, so a repeat refunds nothing more."""
    await console.void(store, caller, game_id, body.reason, body.second.login if body.second else None)


@router.put("/programme", status_code=204)
async def set_programme(supervisor: HallSupervisor, store: TheStore, body: ProgrammeBody) -> None:
    programme = Programme(
        body.break_seconds, tuple(sorted(body.start_times)), body.call_seconds, body.most_cards
    )
    await console.set_programme(store, supervisor, supervisor.workplace.id, programme)


@router.post("/disputes")
async def replay_game(supervisor: HallSupervisor, store: TheStore, body: Dispute) -> disputes.Replay:
    """One player's game, with the time of every call and mark. With no number, their latest."""
    return await disputes.replay(store, supervisor, body.account, body.game_number)


@router.get("/terms")
async def read_big_terms(_: Overseer, store: TheStore) -> TermsView:
    found = await RULEBOOK.rules(store.pool, store, await RULEBOOK.on_sale(store.pool))
    return TermsView(found, terms.warnings(found))


@router.put("/terms")
async def set_big_terms(admin: Administrator, store: TheStore, body: TermsBody) -> TermsView:
    """They apply to games not yet on sale."""
    new = replace(
        Terms(**body.model_dump(exclude={"part1", "part2", "consolation", "extras"})),
        part1=terms.pattern(body.part1),
        part2=terms.pattern(body.part2),
        consolation=terms.pattern(body.consolation),
        extras=tuple(
            Extra(pattern=terms.pattern(e.pattern), **e.model_dump(exclude={"pattern"})) for e in body.extras
        ),
    )
    await console.set_terms(store, admin, new)
    return TermsView(new, terms.warnings(new))


@router.post("/jackpots/lookups")
async def list_jackpots(cashier: Cashier, store: TheStore, body: Reference) -> list[Jackpot]:
    return await jackpots.of_account(store, cashier, body.account)


@router.post("/jackpots/{jackpot_id}/slips", status_code=201)
async def register_jackpot(
    cashier: Cashier, retry: Once, store: TheStore, jackpot_id: PathId, body: Registration
) -> Jackpot:
    """Bind a Jackpot to the winner's ID, and issue the cashier's slip."""
    return await jackpots.register(
        store, retry, cashier, jackpot_id, body.account, body.pin, body.identity.identity
    )


@router.post("/jackpots/checks")
async def check_jackpot(_: PayoutOfficer, store: TheStore, body: Slip) -> Jackpot:
    return await jackpots.by_slip(store, body.control_number)


@router.post("/jackpots/claims", status_code=201)
async def pay_jackpot(officer: PayoutOfficer, retry: Once, store: TheStore, body: JackpotClaim) -> Jackpot:
    return await jackpots.pay(
        store, retry, officer, body.control_number, body.identity.identity, body.form_signed
    )
