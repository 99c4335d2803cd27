"""Switching the safeguards on, and the way back when too few administrators are left to work under them."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from fairhall._internal.refusals import Refusal
from fairhall._internal.staff import factors, independence, members, safeguards, sign_in_codes
from fairhall._internal.staff.members import Role, Staff
from fairhall._internal.store import alerts, locks, trail
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan, ReadBack
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues.venues import OPERATOR

RECOVERED = "administrator-recovered"

_COMMAND_LINE = "command-line"


@dataclass(frozen=True)
class Safeguards:
    on: bool
    since: datetime | None
    administrators: int
    yet_to_enrol: int
    enrol_by: datetime | None


_STANDING = Query[Safeguards](
    """SELECT EXISTS (SELECT FROM safeguards) AS on, (SELECT at FROM safeguards) AS since,
              count(password_hash) FILTER (WHERE role = 'administrator') AS administrators,
              count(enrol_by) AS yet_to_enrol, max(enrol_by) AS enrol_by
       FROM staff WHERE active"""
)
_OVERSEERS = Query[str]("SELECT username FROM staff WHERE venue_id IS NULL ORDER BY id")
_SWITCH_ON = Write[datetime]("INSERT INTO safeguards (at) VALUES ($1)")


async def read(db: Reader) -> Safeguards:
    found, local = await db.one(_STANDING()), OPERATOR.local
    return replace(
        found, since=found.since and local(found.since), enrol_by=found.enrol_by and local(found.enrol_by)
    )


@dataclass(frozen=True)
class SwitchOn(Command[tuple[Safeguards, list[str]], Safeguards]):
    """With no administrator it is from the command line, whose user can also make a second one."""

    admin: Staff | None

    def locks(self) -> list[Lock]:
        return [locks.ROSTER]

    async def load(self, tx: Loader) -> tuple[Safeguards, list[str]]:
        return await read(tx), await tx.all(_OVERSEERS())

    def decide(self, state: tuple[Safeguards, list[str]], plan: Plan) -> Safeguards | ReadBack[Safeguards]:
        before, overseers = state
        if before.on:
            return before
        if self.admin and before.administrators < 2:
            raise Refusal(
                "second-administrator-needed",
                "Add a second administrator first. Afterwards that would take two people.",
            )
        plan.write(_SWITCH_ON(plan.now))
        safeguards.review_enrolment(plan, None, plan.now + timedelta(days=plan.settings.enrol_days))
        actor = self.admin.actor if self.admin else _COMMAND_LINE
        trail.record(plan, "safeguards-on", actor, None, counted_as_independent=overseers)
        return ReadBack(read)


class _Found(NamedTuple):
    member: Staff
    is_new: bool


@dataclass(frozen=True)
class RecoverAdministrator(Command[_Found, str]):
    """Make or reset an administrator whom nobody counts as having made. It answers with the whole one-time code."""

    username: str
    name: str | None

    def locks(self) -> list[Lock]:
        return [locks.ROSTER]

    async def load(self, tx: Loader) -> _Found:
        if member := await members.named(tx, self.username):
            if member.role is not Role.ADMINISTRATOR:
                raise Refusal("not-an-administrator", f"{member.username} is not an administrator's login.")
            return _Found(member, is_new=False)
        if self.name is None:
            raise Refusal(
                "unknown-staff", f"There is no login {self.username}. To make it, give --name as well."
            )
        return _Found(
            await members.reserve(tx, self.username, self.name, Role.ADMINISTRATOR, None), is_new=True
        )

    def decide(self, found: _Found, plan: Plan) -> str:
        member = found.member
        if found.is_new:
            members.insert(plan, _COMMAND_LINE, [member])
        elif not member.active:
            members.set_active(plan, _COMMAND_LINE, member, active=True)
        factors.remove_all(plan, member.id)
        independence.forget(plan, member.id)
        trail.record(plan, RECOVERED, _COMMAND_LINE, None, staff_id=member.id)
        sentence = (
            f"Someone with the server's key file {'made' if found.is_new else 'reset'} the administrator {member.name} "
            f"({member.username}), with no second person. An auditor must confirm who now holds that login."
        )
        alerts.raise_alert(plan, RECOVERED, f"{member.id} {plan.now}", sentence, staff_ids=[member.id])
        return sign_in_codes.issue(plan, member.id, None, None)
