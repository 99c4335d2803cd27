"""The logins that no manager confirms: the founders, the demo's, and an administrator recovered with the key file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from fairhall._internal.refusals import Refusal
from fairhall._internal.staff import (
    appointments,
    confirmations,
    credentials,
    members,
    sign_in_codes,
    suspensions,
)
from fairhall._internal.staff.appointments import Recruit
from fairhall._internal.staff.factors import factors
from fairhall._internal.staff.members import Role, Staff
from fairhall._internal.store import alerts, locks, trail
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan, Step
from fairhall._internal.store.sql import Write

RECOVERED = "administrator-recovered"

_COMMAND_LINE = "command-line"
_ALWAYS = datetime.fromtimestamp(0, UTC)
_MARK_DEMO = Write[int]("UPDATE staff SET (is_demo, enrol_by) = (true, NULL) WHERE id = $1")


@dataclass(frozen=True)
class Found(Command[tuple[bool, list[Step[Staff]]], None]):
    """Only the demo has founders once it has staff."""

    password_hashes: Mapping[Recruit, str] = field(repr=False)
    is_demo: bool = False

    def locks(self) -> list[Lock]:
        return [locks.ROSTER]

    async def load(self, tx: Loader) -> tuple[bool, list[Step[Staff]]]:
        if not self.is_demo and await members.any_exist(tx):
            return True, []
        return False, [await appointments.reserve(tx, recruit) for recruit in self.password_hashes]

    def decide(self, loaded: tuple[bool, list[Step[Staff]]], plan: Plan) -> None:
        (is_set_up, recruits), actor = loaded, "demo" if self.is_demo else "setup"
        if is_set_up:
            raise Refusal("already-set-up", "Fairhall is already set up. Sign in instead.")
        people = [recruit(plan) for recruit in recruits]
        appointments.hire(plan, actor, people)
        for member, password_hash in zip(people, self.password_hashes.values(), strict=True):
            credentials.store_password(plan, member.id, password_hash)
            confirmations.grant(plan, actor, member, _ALWAYS)
            if self.is_demo:
                plan.write(_MARK_DEMO(member.id))


class _Recovered(NamedTuple):
    member: Staff | None
    is_new: bool


@dataclass(frozen=True)
class RecoverAdministrator(Command[_Recovered, str]):
    """Make or reset an administrator, and confirm them. It answers with their one-time code."""

    username: str
    name: str | None

    def locks(self) -> list[Lock]:
        return [locks.ROSTER]

    async def load(self, tx: Loader) -> _Recovered:
        if (member := await members.named(tx, self.username)) or self.name is None:
            return _Recovered(member, is_new=False)
        recruit = Recruit(self.username, self.name, Role.ADMINISTRATOR, None)
        return _Recovered(appointments.new_login(await tx.new_id("staff"), recruit, None), is_new=True)

    def decide(self, found: _Recovered, plan: Plan) -> str:
        if (member := found.member) is None:
            raise Refusal(
                "unknown-staff", f"There is no login {self.username}. To make it, give --name as well."
            )
        if member.role is not Role.ADMINISTRATOR:
            raise Refusal("not-an-administrator", f"{member.username} is not an administrator's login.")
        if found.is_new:
            appointments.hire(plan, _COMMAND_LINE, [member])
        elif not member.active:
            suspensions.set_active(plan, _COMMAND_LINE, member, active=True)
        factors.remove_all(plan, member.id)
        confirmations.grant(plan, _COMMAND_LINE, member, plan.now)
        trail.record(plan, RECOVERED, _COMMAND_LINE, None, staff_id=member.id)
        sentence = (
            f"Someone with the server's key file {'made' if found.is_new else 'reset'} and confirmed the administrator "
            f"{member.name} ({member.username}), with no second person. Check who now has that login."
        )
        alerts.raise_alert(plan, RECOVERED, f"{member.id} {plan.now}", sentence, staff_ids=[member.id])
        return sign_in_codes.replace_password(plan, member.id, None)
