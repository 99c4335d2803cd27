"""Releasing a held system.

The seed of any unfinished round may have been published in the time that was lost, so those rounds are voided. Where
no time was lost, they carry on.
"""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from fairhall._internal.accounts import older_paper
from fairhall._internal.refusals import Refusal
from fairhall._internal.rounds import steps
from fairhall._internal.rounds.catalogue import GAMES
from fairhall._internal.staff.proposals import Request
from fairhall._internal.staff.second_person import Pair
from fairhall._internal.staff.seconders import Seconders
from fairhall._internal.store import events, locks, trail
from fairhall._internal.store.continuity import clock_jumps, system_hold
from fairhall._internal.store.continuity.system_hold import Hold
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock, Task
from fairhall._internal.store.pipeline import Composite, Loader, Plan, Step, refusing, rehearse, run
from fairhall._internal.store.sql import Query, Write


@dataclass(frozen=True)
class Released:
    epoch: int
    voided: dict[str, int]
    """How many rounds of each game."""


_EPOCH = Query[int]("SELECT coalesce(max(epoch), 1) FROM epochs")
# A job holds its row while it runs, and one may have begun before the hold.
_AWAIT_JOBS = Query[int]("SELECT count(*) FROM (SELECT FROM due_work FOR UPDATE) jobs")
_SEATED = Query[int]("SELECT account_id FROM seats")
_LIFT = Write[datetime, datetime](
    "WITH lifted AS (DELETE FROM hold WHERE NOT is_for_clock) INSERT INTO outages (began_at, ended_at) VALUES ($1, $2)"
)
# A claim that was approved may have been paid in the lost time. So may an approval have been used.
_APPROVE_AGAIN = Write[()](
    """WITH requests AS (UPDATE proposals SET state = 'used' WHERE state = 'approved')
       UPDATE prize_claims SET (state, decided_by) = ('signed', NULL) WHERE state = 'approved'"""
)
_SECONDERS = Seconders("manager")
_SIGN_EVERYONE_OUT = Write[()]("WITH players AS (DELETE FROM seats) DELETE FROM staff_sessions")


async def release(store: Store, pair: Pair, note: str, *, nothing_lost: bool = False) -> Released:
    # Its time grows with the tickets in play, and it must finish however long that is.
    return await run(
        store.lane("release", 2, store.settings.wait_seconds), _Release(pair, note, nothing_lost)
    )


@dataclass(frozen=True)
class _Release(Composite[Released]):
    """Every other transaction goes on seeing the hold until all of this has been done."""

    pair: Pair
    note: str
    nothing_lost: bool

    @property
    def _request(self) -> Request:
        how = (
            "as a clean switchover, voiding nothing"
            if self.nothing_lost
            else "voiding every unfinished round"
        )
        return Request(act="release-hold", subject=f"the system, {how}", reason=self.note)

    def locks(self) -> list[Lock]:
        return [locks.task(Task.RELEASE), *self.pair.locks()]

    async def load(self, tx: Loader) -> Step[Released]:
        await tx.allow_idling(0)
        if (held := await system_hold.current(tx)) is None:
            return refusing(Refusal("not-held", "The system is not held."))
        if await clock_jumps.current(tx):
            return refusing(
                Refusal("clock-in-doubt", "The clock has jumped. Put it right, or confirm the time, first.")
            )
        await self.pair.require_unused(tx)
        if self.nothing_lost:
            return partial(self._carry_on, held, await tx.one(_EPOCH()))
        # The pair is checked before the long work of loading every round.
        second = rehearse(tx, lambda plan: self.pair.require(plan, self._request, _SECONDERS))
        if isinstance(second, Refusal):
            return refusing(second)
        await tx.one(_AWAIT_JOBS())
        # Under their accounts' locks, so that no request acts after the release on a game that it read before.
        seated = await tx.all(_SEATED())
        await tx.lock(map(locks.account, seated))
        epoch = await steps.next_epoch(tx)
        voidings = {
            name: await game.abandon(tx, self.pair.first.actor, epoch) for name, game in GAMES.items()
        }
        return partial(self._start_afresh, held, epoch, seated, voidings)

    def _carry_on(self, held: Hold, epoch: int, plan: Plan) -> Released:
        if not held.may_be_clean:
            raise Refusal(
                "loss-known", "This database has gone back in time, so its unfinished rounds must be voided."
            )
        second = self.pair.require(plan, self._request, _SECONDERS).actor
        _lift(plan, held)
        trail.record(
            plan,
            "system-released-clean",
            self.pair.first.actor,
            None,
            second=second,
            note=self.note,
            epoch=epoch,
        )
        return Released(epoch, dict.fromkeys(GAMES, 0))

    def _start_afresh(
        self, held: Hold, epoch: int, seated: list[int], voidings: dict[str, Step[int]], plan: Plan
    ) -> Released:
        second = self.pair.require(plan, self._request, _SECONDERS).actor
        _lift(plan, held)
        plan.write(_SIGN_EVERYONE_OUT())
        older_paper.mark_accounts(plan)
        plan.write(_APPROVE_AGAIN())
        steps.begin_epoch(plan, epoch)
        voided = {name: void(plan) for name, void in voidings.items()}
        actor, total = self.pair.first.actor, sum(voided.values())
        trail.record(
            plan,
            "system-released",
            actor,
            None,
            second=second,
            note=self.note,
            epoch=epoch,
            rounds_voided=total,
        )
        for account_id in seated:
            events.account_changed(plan, account_id)
        return Released(epoch, voided)


def _lift(plan: Plan, held: Hold) -> None:
    plan.write(_LIFT(held.as_of, plan.now))
    events.announce(plan, events.EVERYONE, "offer-changed", game=None)
