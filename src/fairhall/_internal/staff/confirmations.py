"""Confirming a login. Whoever saw its code could be behind it, until two managers say that its owner has it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from fairhall._internal.refusals import Forbidden, Refusal
from fairhall._internal.staff import directory, members
from fairhall._internal.staff.directory import ListedStaff
from fairhall._internal.staff.members import Staff
from fairhall._internal.staff.seconders import Seconders
from fairhall._internal.store import locks, trail
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan, ReadBack
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Write

MANAGERS = 2

_ADD = Write[int, int]("INSERT INTO staff_confirmations (staff_id, manager_id) VALUES ($1, $2)")
_FORGET = Write[int]("DELETE FROM staff_confirmations WHERE $1 IN (staff_id, manager_id)")
_SET_CONFIRMED = Write[int, datetime | None]("UPDATE staff SET confirmed_at = $2 WHERE id = $1")


class _Loaded(NamedTuple):
    managers: list[Staff]
    logins: dict[int, ListedStaff]


@dataclass(frozen=True)
class Confirm(Command[_Loaded, list[ListedStaff]]):
    """Each of these managers says it of each login. It is all of them or none, and a repeat changes nothing."""

    manager_ids: Collection[int]
    staff_ids: Collection[int]
    passwords_set_by: datetime | None

    def locks(self) -> list[Lock]:
        return [locks.ROSTER]

    async def load(self, tx: Loader) -> _Loaded:
        # The managers are read again under the lock, since one may have been reset while this waited for it.
        managers = await members.by_ids(tx, self.manager_ids)
        return _Loaded(
            list(managers.values()), {one.id: one for one in await directory.of(tx, self.staff_ids)}
        )

    def decide(self, loaded: _Loaded, plan: Plan) -> ReadBack[list[ListedStaff]]:
        if len(loaded.managers) < len(self.manager_ids):
            raise Forbidden("same-person", "The second manager must be someone else.")
        for staff_id in set(self.staff_ids) - loaded.logins.keys():
            raise members.unknown(staff_id)
        words = []
        for login in loaded.logins.values():
            self._check(login, loaded.managers)
            if not login.confirmed:
                words += [(login, one) for one in loaded.managers if one.id not in login.confirmed_by_ids]
        for login, manager in words:
            plan.write(_ADD(login.id, manager.id))
            trail.record(plan, "login-vouched-for", manager.actor, login.venue_id, staff_id=login.id)
        for login in loaded.logins.values():
            vouched = {*login.confirmed_by_ids, *self.manager_ids}
            if not login.confirmed and len(vouched) >= MANAGERS:
                grant(plan, loaded.managers[0].actor, login, plan.now)
        return ReadBack(self._read)

    def _check(self, login: ListedStaff, managers: list[Staff]) -> None:
        for manager in managers:
            manager.require_confirmed()
            if manager.id == login.id:
                raise Forbidden("same-person", "Nobody confirms their own login.")
            if not (seconders := Seconders.managers_of(login)).include(manager):
                raise Forbidden(
                    "not-yours", f"{manager.name} may not confirm {login.name}. It takes {seconders.who}."
                )
        if login.confirmed:
            return
        if not login.active:
            raise Refusal("login-suspended", f"{login.name} is suspended. Restore the login first.")
        if login.password_set_at is None or login.must_choose_password:
            raise Refusal("no-own-password", f"{login.name} has yet to choose their own password.")
        if self.passwords_set_by and login.password_set_at > self.passwords_set_by:
            raise Refusal(
                "password-changed",
                f"{login.name}'s password has been set again since you looked. Ask them afresh.",
            )

    async def _read(self, db: Reader) -> list[ListedStaff]:
        return await directory.of(db, self.staff_ids)


def grant(plan: Plan, actor: str, member: Staff, since: datetime) -> None:
    plan.require(locks.ROSTER)
    plan.write(_SET_CONFIRMED(member.id, since))
    forget_unfinished(plan, member.id)
    trail.record(plan, "login-confirmed", actor, member.venue_id, staff_id=member.id)


def revoke(plan: Plan, actor: str, member: Staff) -> None:
    plan.require(locks.ROSTER)
    plan.write(_SET_CONFIRMED(member.id, None))
    forget_unfinished(plan, member.id)
    if member.confirmed:
        trail.record(plan, "login-unconfirmed", actor, member.venue_id, staff_id=member.id)


def forget_unfinished(plan: Plan, staff_id: int) -> None:
    """Forget each lone word that was given about this login, or with it.

    If the second kind stood, a manager who came back under another login could give both words for one twin.
    """
    plan.write(_FORGET(staff_id))
