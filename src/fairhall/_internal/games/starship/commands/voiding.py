"""A game that is given up: before Start, or because a restored system left it unfinished."""

from fairhall._internal.accounts import accounts
from fairhall._internal.games.starship import books, stored
from fairhall._internal.games.starship import proof as derivation
from fairhall._internal.games.starship.stored import NAME, GameRow, Stored
from fairhall._internal.ledger import posting
from fairhall._internal.ledger.posting import Transaction, post
from fairhall._internal.rounds import steps
from fairhall._internal.store import locks
from fairhall._internal.store.pipeline import Loader, Plan, Step
from fairhall._internal.store.sql import Query, Write

# It is not a bulk write, because the account's next game may be added in the same transaction.
_VOID = Write[int]("UPDATE starship_games SET state = 'void', flashing = '{}' WHERE round_id = $1")
_UNFINISHED = Query[GameRow](f"{stored.SELECT} WHERE state IN ('choosing', 'playing') ORDER BY round_id")


def withdraw(plan: Plan, game: Stored) -> None:
    """Nothing was staked, and the seed is revealed all the same."""
    steps.reveal(plan, game.round, derivation.settings(game.table), None)
    plan.write(_VOID(game.round.id))


async def abandon(tx: Loader, actor: str, epoch: int) -> Step[int]:
    """The whole stake goes back, and prizes that were credited with their balls stay."""
    await tx.lock_late(locks.account(row.account_id) for row in await tx.all(_UNFINISHED()))
    games = [await stored.from_row(tx, tx.store, row) for row in await tx.all(_UNFINISHED())]
    players = await accounts.load_all(tx, [game.account_id for game in games])
    await tx.lock_late(posting.venue_lock(account.venue.id) for account in players.values())

    def decide(plan: Plan) -> int:
        for game in games:
            if game.state == "choosing":
                withdraw(plan, game)
                continue
            origin = players[game.account_id].venue.origin(actor, plan.now)
            post(
                plan,
                Transaction(
                    kind="refund",
                    origin=origin,
                    entries=books.refund(game),
                    game=NAME,
                    round_id=game.round.id,
                    terms=game.terms,
                ),
            )
            steps.void(plan, game.round, derivation.settings(game.table), origin, steps.RESTORED)
            plan.write(_VOID(game.round.id))
        return len(games)

    return decide
