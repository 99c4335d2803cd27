"""A login's password: how strong it must be, how it is stored, and how many wrong tries it allows."""

from datetime import datetime

from fairhall._internal.refusals import Malformed
from fairhall._internal.store import locks
from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.secrets import passwords, throttle
from fairhall._internal.store.sql import Write

DEMO_PASSWORD = "play-money-only"
SHORTEST_PASSWORD = 10

END_SESSIONS = Write[int]("DELETE FROM staff_sessions WHERE staff_id = $1")
_FORGET_CODE = Write[int]("DELETE FROM sign_in_codes WHERE staff_id = $1")
_FORGET_CONFIRMATIONS = Write[int]("DELETE FROM staff_confirmations WHERE staff_id = $1")
_SET_PASSWORD = Write[int, str | None, datetime | None](
    "UPDATE staff SET (password_hash, password_set_at, must_choose_password) = ($2, $3, false) WHERE id = $1"
)


async def hash_new(store: Store, password: str, *, username: str, name: str) -> str:
    """For a member of staff, whose password must be strong."""
    _require_usable(store, password)
    await passwords.require_strong(password, username, name)
    return await passwords.hash_secret(store.keys, password)


async def hash_players(store: Store, password: str) -> str:
    _require_usable(store, password)
    return await passwords.hash_secret(store.keys, password)


def _require_usable(store: Store, password: str) -> None:
    if len(password) < SHORTEST_PASSWORD:
        raise Malformed("weak-password", f"A password needs at least {SHORTEST_PASSWORD} characters.")
    if password == DEMO_PASSWORD and not store.settings.demo:
        raise Malformed("weak-password", "That is the demo's password, which is public.")


def store_password(plan: Plan, staff_id: int, password_hash: str | None) -> None:
    """It ends the login's sessions and code, and any manager's word, which was about the old password."""
    plan.require(locks.ROSTER)
    plan.write(_SET_PASSWORD(staff_id, password_hash, plan.now if password_hash else None))
    plan.write(END_SESSIONS(staff_id))
    plan.write(_FORGET_CODE(staff_id))
    plan.write(_FORGET_CONFIRMATIONS(staff_id))


def guess_limit(store: Store, username: str, source: str = "") -> throttle.Limit:
    """With a source, wrong tries from there keep out nobody elsewhere."""
    # People type passwords into the username box, so what was typed is not stored.
    return throttle.on_target(f"login {store.keys.digest('username', username).hex()} {source}".strip())
