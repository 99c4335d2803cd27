"""Releasing a held system.

The seed of any unfinished round may have been published in the time that was lost, so those rounds are voided. Where
no time was lost, they carry on.
"""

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


async def release(store: Store, member: Staff, note: str, *, nothing_lost: bool = False) -> Released:
    """One transaction. Every other goes on seeing the hold until all of it has been done."""
    # Its time grows with the tickets in play, and it must finish however long that is.
    async with store.lane("release", 2, store.settings.wait_seconds).transaction() as tx:
        await allow_idling(tx, 0)
        held = await tx.fetchrow("DELETE FROM hold RETURNING as_of, may_be_clean")
        if held is None:
            raise Refusal("not-held", "The system is not held.")
        await tx.execute("INSERT INTO outages VALUES ($1, steady_clock())", held["as_of"])
        if nothing_lost:
            return await _carry_on(tx, member, note, held["may_be_clean"])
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


async def _carry_on(tx: Tx, member: Staff, note: str, may_be_clean: bool) -> Released:
    if not may_be_clean:
        raise Refusal(
            "loss-known", "This database has gone back in time, so its unfinished rounds must be voided."
        )
    epoch = await tx.fetchval("SELECT coalesce(max(epoch), 1) FROM epochs")
    await trail.record(tx, "system-released-clean", member.actor, None, note=note, epoch=epoch)
    await events.announce(tx, events.EVERYONE, "offer-changed", game=None)
    return Released(epoch, dict.fromkeys(GAMES, 0))


async def _unseat_everyone(tx: Tx) -> list[int]:
    """Under their accounts' locks, so that no request acts after the release on a game that it read before."""
    await accounts.take_locks(tx, *await tx.fetchval("SELECT ARRAY(SELECT account_id FROM seats)"))
    return sorted(row["account_id"] for row in await tx.fetch("DELETE FROM seats RETURNING account_id"))
