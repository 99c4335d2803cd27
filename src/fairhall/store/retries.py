"""Retry keys: the same request again gets the first answer, and does nothing more.

The answer is stored by the last statement of the transaction that moves the money. A repeat therefore
ends in a refusal, either the rules' own or the clash of keys, and is rolled back whole. Only then is
the first answer looked up, so a request that is not a repeat pays for one insert and no more.
"""

import hmac
import json
import zlib
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, get_type_hints

from pydantic import TypeAdapter
from pydantic_core import to_json

from fairhall.refusals import Malformed, NotFound, Refusal
from fairhall.store.database import Reader, Store, Tx
from fairhall.store.keys import Keys

P = ParamSpec("P")
T = TypeVar("T")

_PRINTED_SECRETS = ("control_number", "barcode")


@dataclass(frozen=True)
class Retry:
    actor: str
    key: str
    route: str
    fingerprint: bytes


def repeatable(
    act: Callable[Concatenate[Store, Retry, P], Awaitable[T]],
) -> Callable[Concatenate[Store, Retry, P], Coroutine[Any, Any, T]]:
    """Mark a function whose transaction ends in `keep`."""

    @wraps(act)
    async def once(store: Store, retry: Retry, /, *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await act(store, retry, *args, **kwargs)
        except Refusal:
            first = await first_answer(store, retry)
            if first is None:
                raise
        answer: T = _adapter(get_type_hints(act)["return"]).validate_json(first)
        return answer

    return once


async def keep(tx: Tx, keys: Keys, retry: Retry, answer: T) -> T:
    kept = await tx.fetchval(
        """INSERT INTO retry_keys (actor, key, route, fingerprint, answer_box) VALUES ($1, $2, $3, $4, $5)
           ON CONFLICT DO NOTHING RETURNING true""",
        retry.actor,
        retry.key,
        retry.route,
        retry.fingerprint,
        _box(keys, retry, to_json(answer)),
    )
    if not kept:
        raise Refusal("repeated", "This request has been made before.")
    return answer


async def first_answer(store: Store, retry: Retry) -> bytes | None:
    row = await store.pool.fetchrow(
        "SELECT fingerprint, answer_box FROM retry_keys WHERE actor = $1 AND key = $2 AND route = $3",
        retry.actor,
        retry.key,
        retry.route,
    )
    if row is None:
        return None
    if not hmac.compare_digest(row["fingerprint"], retry.fingerprint):
        raise Malformed("key-reused", "This Idempotency-Key was used for a different request.")
    return _unbox(store.keys, retry, row["answer_box"])


async def answer_to(store: Store, actor: str, key: str) -> bytes:
    """For a screen that was reloaded. It kept its key, but not the PIN that a repeat would need."""
    retry, box = (await _made_with(store.pool, actor, key))[-1]
    return _unbox(store.keys, retry, box)


async def confirm_printed(store: Store, actor: str, key: str) -> None:
    """Erase the control numbers from a stored answer, so that a repeat cannot print them again."""
    async with store.transaction() as tx:
        for retry, box in await _made_with(tx, actor, key):
            answer = json.loads(_unbox(store.keys, retry, box), object_hook=_without_secrets)
            await tx.execute(
                "UPDATE retry_keys SET answer_box = $4 WHERE actor = $1 AND key = $2 AND route = $3",
                actor,
                key,
                retry.route,
                _box(store.keys, retry, json.dumps(answer).encode()),
            )


async def _made_with(db: Reader, actor: str, key: str) -> list[tuple[Retry, bytes]]:
    rows = await db.fetch(
        "SELECT route, fingerprint, answer_box FROM retry_keys WHERE actor = $1 AND key = $2 ORDER BY created_at",
        actor,
        key,
    )
    if not rows:
        raise NotFound("unknown-key", "No request of yours has gone through with this Idempotency-Key.")
    return [(Retry(actor, key, route, fingerprint), box) for route, fingerprint, box in rows]


def _without_secrets(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: None if name in _PRINTED_SECRETS else value for name, value in fields.items()}


def _box(keys: Keys, retry: Retry, answer: bytes) -> bytes:
    return keys.encrypt(zlib.compress(answer, 1), _place(retry))


def _unbox(keys: Keys, retry: Retry, box: bytes) -> bytes:
    return zlib.decompress(keys.decrypt(box, _place(retry)))


def _place(retry: Retry) -> str:
    return f"answer {retry.actor} {retry.key} {retry.route}"


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
