"""Releasing a held system. The seed of any unfinished round may have been published in the time that was lost."""

from dataclasses import dataclass

from fairhall._internal.accounts import accounts
from fairhall._internal.games import GAMES
from fairhall._internal.refusals import Refusal
from fairhall._internal.rounds import steps
from fairhall._internal.store import clock, events, trail
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.venues.staff import Staff


@dataclass(frozen=True)
class Released:
    epoch: int
    voided: dict[str, int]
    """How many rounds of each game."""


async def release(store: Store, member: Staff, note: str) -> Released:
    """One transaction. Every other goes on seeing the hold until all of it has been done."""
    # Its time grows with the tickets in play, and may be more than a request's connection is lent for.
    async with store.lane("release", 2, store.settings.wait_seconds).transaction() as tx:
        if not await tx.fetchval("DELETE FROM hold RETURNING true"):
            raise Refusal("not-held", "The system is not held.")
        await tx.execute("SELECT FROM due_work FOR UPDATE")  # A job may have begun before the hold.
        seated = await _unseat_everyone(tx)
        now = await clock.now(tx)
        epoch = await steps.begin_epoch(tx, now)
        voided = {name: await game.abandon(tx, store, member.actor, now) for name, game in GAMES.items()}
        await tx.execute("DELETE FROM staff_sessions")
        await trail.record(
            tx,
            "system-released",
            member.actor,
            None,
            note=note,
            epoch=epoch,
            rounds_voided=sum(voided.values()),
        )
        for account_id in seated:
            await events.announce(tx, events.stream("account", account_id), "account-changed")
        await events.announce(tx, events.EVERYONE, "offer-changed", game=None)
    return Released(epoch, voided)


async def _unseat_everyone(tx: Tx) -> list[int]:
    """Under their accounts' locks, so that no request acts after the release on a game that it read before."""
    await accounts.take_locks(tx, *await tx.fetchval("SELECT ARRAY(SELECT account_id FROM seats)"))
    return sorted(row["account_id"] for row in await tx.fetch("DELETE FROM seats RETURNING account_id"))
