"""Retry keys: the same request again gets the first answer, and does nothing more.

The answer is stored by the last statement of the transaction that moves the money. A repeat therefore
ends in a refusal, either the rules' own or the clash of keys, and is rolled back whole. Only then is
the first answer looked up, so a request that is not a repeat pays for one insert and no more.
"""

import hmac
import json
import zlib
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, get_type_hints

from pydantic import TypeAdapter

from fairhall._internal.refusals import Malformed, NotFound, Refusal
from fairhall._internal.store.batching import Spoiled
from fairhall._internal.store.database import Store, Tx, one
from fairhall._internal.store.keys import Keys
from fairhall._internal.store.sql import BulkWrite, Change

P = ParamSpec("P")
T = TypeVar("T")

_PRINTED_SECRETS = ("control_number", "barcode", "pocket")

_WITHDRAWN = b""
_SHORT_BYTES = 1000
_NAMED = "actor = $1 AND key = $2 AND route = $3"
# A commit whose wait for the standby was cut short can be read, and may yet be lost. A row lock is logged, so this
# read ends in a commit of its own, and returns only once the standby has both.
_CONFIRMED = f"SELECT fingerprint, answer_box FROM retry_keys WHERE {_NAMED} FOR KEY SHARE"

Name = tuple[str, str, str]
Boxed = tuple[str, str, str, bytes, bytes]


@dataclass(frozen=True)
class Retry:
    actor: str
    key: str
    route: str
    fingerprint: bytes

    @property
    def name(self) -> Name:
        return self.actor, self.key, self.route


class Repeated(Spoiled):
    def __init__(self) -> None:
        super().__init__("repeated", "This request has been made before.")


def repeatable(
    act: Callable[Concatenate[Store, Retry, P], Awaitable[T]],
) -> Callable[Concatenate[Store, Retry, P], Coroutine[Any, Any, T]]:
    """Mark a function whose transaction ends in `keep`."""

    @wraps(act)
    async def once(store: Store, retry: Retry, /, *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            answer = await act(store, retry, *args, **kwargs)
        except Refusal:
            first = await _first_answer(store, retry)
            if first is None:
                raise
            answer = _adapter(get_type_hints(act)["return"]).validate_json(first)
        store.known.acknowledge(retry.name)
        return answer

    return once


_KEEP = BulkWrite[str, str, str, bytes, bytes](
    """INSERT INTO retry_keys (actor, key, route, fingerprint, answer_box)
       SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::bytea[], $5::bytea[])"""
)


def receipt(keys: Keys, retry: Retry, answer: object) -> Change:
    return _KEEP(*retry.name, retry.fingerprint, _box(keys, retry, _encode(answer)))


async def keep(tx: Tx, keys: Keys, retry: Retry, answer: T) -> T:
    await keep_all(tx, boxed(keys, [(retry, answer)]))
    return answer


def boxed(keys: Keys, answers: Iterable[tuple[Retry, object]]) -> list[Boxed]:
    """Refusals are not kept, since the same request may succeed later."""
    return [
        (*retry.name, retry.fingerprint, _box(keys, retry, _encode(answer)))
        for retry, answer in answers
        if not isinstance(answer, Refusal)
    ]


async def keep_all(tx: Tx, rows: Sequence[Boxed]) -> None:
    if not rows:
        return
    status = await tx.execute(
        """INSERT INTO retry_keys (actor, key, route, fingerprint, answer_box)
           SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::bytea[], $5::bytea[])
           ON CONFLICT DO NOTHING""",
        *zip(*rows, strict=True),
    )
    if status != f"INSERT 0 {len(rows)}":
        raise Repeated


async def already_kept(tx: Tx, retries: Sequence[Retry]) -> set[Name]:
    """For a batch, in which one repeat must not roll back its neighbours."""
    rows = await tx.fetch(
        """SELECT a.* FROM unnest($1::text[], $2::text[], $3::text[]) a (actor, key, route),
           LATERAL (SELECT FROM retry_keys k
           WHERE (k.actor, k.key, k.route) = (a.actor, a.key, a.route) LIMIT 1) kept""",
        *zip(*(retry.name for retry in retries), strict=True),
    )
    return {(actor, key, route) for actor, key, route in rows}


async def _first_answer(store: Store, retry: Retry) -> bytes | None:
    row = await store.pool.fetchrow(_CONFIRMED, *retry.name)
    if row is None:
        return None
    if row["fingerprint"] == _WITHDRAWN:
        raise Refusal("withdrawn", "This request was withdrawn before it went through.")
    if not hmac.compare_digest(row["fingerprint"], retry.fingerprint):
        raise Malformed("key-reused", "This Idempotency-Key was used for a different request.")
    return _unbox(store.keys, retry, row["answer_box"])


async def resolve(store: Store, actor: str, key: str, route: str) -> bytes | None:
    """For a screen that was reloaded. It kept its key, but not the PIN that a repeat would need.

    A request that has not gone through may still be on its way. Its key is spent here with no answer,
    so that it clashes when it arrives. Only then can the screen truthfully say that no money moved.
    """
    retry = Retry(actor, key, route, _WITHDRAWN)
    await store.pool.execute(
        """INSERT INTO retry_keys (actor, key, route, fingerprint, answer_box) VALUES ($1, $2, $3, $4, '')
           ON CONFLICT DO NOTHING""",
        *retry.name,
        _WITHDRAWN,
    )
    _, box = await one(store.pool, _CONFIRMED, *retry.name)
    store.known.acknowledge(retry.name)
    return _unbox(store.keys, retry, box) if box else None


async def confirm_printed(store: Store, actor: str, key: str) -> None:
    """Erase the control numbers and tickets' cards from a stored answer, so that a repeat cannot show them again."""
    async with store.transaction() as tx:
        rows = await tx.fetch(
            "SELECT route, fingerprint, answer_box FROM retry_keys WHERE actor = $1 AND key = $2 AND answer_box <> ''",
            actor,
            key,
        )
        if not rows:
            raise NotFound("unknown-key", "No request of yours has gone through with this Idempotency-Key.")
        for route, fingerprint, box in rows:
            retry = Retry(actor, key, route, fingerprint)
            answer = json.loads(_unbox(store.keys, retry, box), object_hook=_without_secrets)
            box = _box(store.keys, retry, json.dumps(answer).encode())
            await tx.execute(f"UPDATE retry_keys SET answer_box = $4 WHERE {_NAMED}", *retry.name, box)


def _without_secrets(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: None if name in _PRINTED_SECRETS else value for name, value in fields.items()}


def _box(keys: Keys, retry: Retry, answer: bytes) -> bytes:
    """JSON, or if it is long, zlib's stream of it."""
    if len(answer) > _SHORT_BYTES or not answer.startswith(b"{"):
        # The usual tables take longer to clear than to use.
        packer = zlib.compressobj(1, wbits=12, memLevel=4)
        answer = packer.compress(answer) + packer.flush()
    return keys.encrypt(answer, _place(retry))


def _unbox(keys: Keys, retry: Retry, box: bytes) -> bytes:
    answer = keys.decrypt(box, _place(retry))
    return answer if answer.startswith(b"{") else zlib.decompress(answer)


def _place(retry: Retry) -> str:
    return f"answer {retry.actor} {retry.key} {retry.route}"


def _encode(answer: Any) -> bytes:
    return _adapter(answer.__class__).serializer.to_json(answer)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
