"""Starship Personal Play at a terminal."""

from typing import Annotated

from pydantic import Field

from fairhall._internal.accounts.callers import Seated
from fairhall._internal.games.starship import views
from fairhall._internal.games.starship.commands import choosing, play, runs, sales
from fairhall._internal.games.starship.game import GAME
from fairhall._internal.games.starship.rules.tables import MOST_CARDS, PUBLISHED, Rules, Table, Tier
from fairhall._internal.games.starship.views import Run, StarshipGame, StarshipLobby, Turn
from fairhall._internal.http.access import Once, TheStore
from fairhall._internal.http.fields import Amount, Body, Count, Flag, Name, PathId, paged
from fairhall._internal.http.routing import api_router
from fairhall._internal.money import Cents
from fairhall._internal.office.changes import terms_routes
from fairhall._internal.paging import Page, Paging
from fairhall._internal.refusals import Malformed
from fairhall._internal.store.pipeline import run
from fairhall._internal.store.pipeline.idempotency import run_once

router = api_router("Starship Personal Play", "/starship")

Serials = Annotated[list[Count], Field(min_length=1, max_length=MOST_CARDS)]


class Choice(Body):
    pattern: Name
    price_cents: Amount
    cards: Count


class StarshipExchange(Body):
    serials: Serials


class Start(Body):
    """What the screen shows, and 32 random bytes from the terminal that go into the draw."""

    pattern: Name
    total_cents: Amount
    serials: Serials
    entropy: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class Call(Body):
    call: Count


class LockIn(Call):
    """With no serials, every card."""

    serials: Serials | None = None


class RunRequest(Call):
    auto_daub: Flag = False


class Position(Call):
    flashing: Annotated[list[Count], Field(max_length=MOST_CARDS)]


class TierBody(Body):
    within_calls: Count
    prize_cents: Amount


class PatternAsRead(Body):
    title: Name
    placements: Annotated[list[Annotated[list[int], Field(max_length=25)]], Field(max_length=100)]


class TableBody(Body):
    """`name` is its pattern's, such as `block-of-9`. `pattern` may be sent back as it was read, but not changed."""

    name: Name
    price_cents: Annotated[int, Field(strict=True, ge=1, le=100_000)]
    tiers: Annotated[list[TierBody], Field(min_length=1, max_length=8)]
    pattern: PatternAsRead | None = None

    def table(self) -> Table:
        pattern = PUBLISHED.table(self.name, PUBLISHED.tables[0].price_cents).pattern
        if self.pattern and tuple(map(tuple, self.pattern.placements)) != pattern.placements:
            raise Malformed("unknown-pattern", f"The squares of {pattern.title} cannot be changed.")
        return Table(
            self.name, pattern, Cents(self.price_cents), tuple(Tier(**dict(tier)) for tier in self.tiers)
        )


class StarshipTerms(terms_routes.TermsBody):
    """Every table that is to be on sale."""

    tables: Annotated[list[TableBody], Field(min_length=1, max_length=25)]

    def rules(self) -> Rules:
        return Rules(tuple(body.table() for body in self.tables))


terms_routes.add_routes(router, GAME, StarshipTerms)


@router.get("")
async def read_starship(seat: Seated, store: TheStore) -> StarshipLobby:
    """The prize tables with their odds, and the game to resume."""
    return await views.lobby(store, seat)


@router.get("/games")
async def list_starship_games(
    seat: Seated, store: TheStore, paging: Annotated[Paging, paged(10)]
) -> Page[StarshipGame]:
    """This account's finished games, newest first."""
    return paging.page(await views.recall(store, seat, paging.before, paging.rows), lambda game: game.id)


@router.post("/games")
async def choose_starship_cards(seat: Seated, store: TheStore, body: Choice) -> Turn:
    """Deal cards, or change the game that has not started. It costs nothing."""
    return await run(store, choosing.Choose(seat, body.pattern, body.price_cents, body.cards))


@router.post("/games/{game_id}/exchanges")
async def exchange_starship_cards(
    seat: Seated, store: TheStore, game_id: PathId, body: StarshipExchange
) -> Turn:
    return await run(store, choosing.Exchange(seat, game_id, body.serials))


@router.post("/games/{game_id}/start", status_code=201)
async def start_starship_game(
    seat: Seated, retry: Once, store: TheStore, game_id: PathId, body: Start
) -> Turn:
    """Pay the stake and seal the cards."""
    asked = sales.Start(
        seat=seat,
        game_id=game_id,
        pattern=body.pattern,
        total_cents=body.total_cents,
        serials=tuple(body.serials),
        entropy=bytes.fromhex(body.entropy),
    )
    return await run_once(store, retry, asked, Turn)


@router.post("/games/{game_id}/calls", status_code=201)
async def call_starship_ball(seat: Seated, retry: Once, store: TheStore, game_id: PathId, body: Call) -> Turn:
    """Show the next ball and credit what it wins. The ball before must be locked in."""
    return await run_once(store, retry, play.CallBall(seat, game_id, body.call), Turn)


@router.post("/games/{game_id}/runs", status_code=201)
async def start_starship_run(
    seat: Seated, retry: Once, store: TheStore, game_id: PathId, body: RunRequest
) -> Run:
    """Show this ball and credit what it wins, and get the balls after it that neither win nor end the game.

    Asking says that every ball before it has been shown and locked in.
    """
    return await run_once(store, retry, runs.StartRun(seat, game_id, body.call, body.auto_daub), Run)


@router.put("/games/{game_id}/position", status_code=204)
async def report_starship_position(seat: Seated, store: TheStore, game_id: PathId, body: Position) -> None:
    """The last ball of a run that the terminal has shown. The game resumes there."""
    await run(store, runs.ReportPosition(seat, game_id, body.call, body.flashing))


@router.post("/games/{game_id}/marks")
async def mark_starship_cards(seat: Seated, store: TheStore, game_id: PathId, body: LockIn) -> Turn:
    return await run(store, play.LockIn(seat, game_id, body.call, body.serials))
