"""A member of staff's own second factors."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from fairhall._internal.http.access import Address, TheStore, Token
from fairhall._internal.http.fields import Body, PathId, Secret
from fairhall._internal.http.routing import api_router
from fairhall._internal.staff import logins
from fairhall._internal.staff.callers import OwnLogin
from fairhall._internal.staff.factors import enrolment, factors
from fairhall._internal.staff.factors.enrolment import Enrolment, RecoveryCodes, SecondFactors
from fairhall._internal.staff.factors.passkeys import Json
from fairhall._internal.staff.fields import LoginBody, Proof
from fairhall._internal.store.pipeline import run

router = api_router("Second factors", "/staff-session")

Host = Annotated[
    str,
    Field(
        pattern=r"^[a-z0-9][a-z0-9.-]{0,252}$",
        description="The page's host name, to which a passkey belongs.",
    ),
]


class OwnPassword(Body):
    password: Secret


class NewFactor(OwnPassword):
    kind: factors.FactorKind
    host: Host | None = None


class PasskeyRequest(LoginBody):
    host: Host


@dataclass(frozen=True)
class PasskeyChallenge:
    options: Json


@router.post("/passkey-challenges", status_code=201)
async def ask_for_passkey_challenge(
    address: Address, store: TheStore, body: PasskeyRequest
) -> PasskeyChallenge:
    """Have the browser sign it, and then sign in with the same password and the result as `passkey`."""
    member = await logins.by_password(store, body.login, address)
    return PasskeyChallenge(await factors.challenge(store, member, body.host))


@router.get("/factors")
async def read_second_factors(member: OwnLogin, store: TheStore) -> SecondFactors:
    return await enrolment.read(store, member)


@router.post("/factors", status_code=201)
async def begin_enrolment(member: OwnLogin, store: TheStore, body: NewFactor) -> Enrolment:
    """It counts once it is confirmed, within 15 minutes."""
    await logins.require_password(store, member, body.password)
    return await run(store, enrolment.Begin(member, body.kind, body.host))


@router.put("/factors/{factor_id}/confirmation")
async def confirm_enrolment(
    member: OwnLogin, store: TheStore, token: Token, factor_id: PathId, body: Proof
) -> RecoveryCodes:
    """A first factor comes with recovery codes, which are never shown again, and ends the person's other sessions."""
    digest = logins.token_digest(store, token)
    return await run(
        store,
        enrolment.Confirm(
            member=member, token_digest=digest, factor_id=factor_id, code=body.code, passkey=body.passkey
        ),
    )


@router.post("/factors/{factor_id}/removal", status_code=204)
async def remove_second_factor(
    member: OwnLogin, store: TheStore, factor_id: PathId, body: OwnPassword
) -> None:
    await logins.require_password(store, member, body.password)
    await run(store, enrolment.Remove(member, factor_id))


@router.post("/recovery-codes", status_code=201)
async def renew_recovery_codes(member: OwnLogin, store: TheStore, body: OwnPassword) -> RecoveryCodes:
    """The old ones stop working."""
    await logins.require_password(store, member, body.password)
    return await run(store, enrolment.RenewRecoveryCodes(member))
