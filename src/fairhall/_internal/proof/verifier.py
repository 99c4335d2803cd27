"""Check a record with nothing but the operator's public key."""

import json
from collections import deque
from collections.abc import Iterable, Iterator, Sized
from dataclasses import fields

from cryptography.exceptions import InvalidSignature
from pydantic import ValidationError

from fairhall._internal.draws.merkle import Tree
from fairhall._internal.proof import derivations, witnessing
from fairhall._internal.proof.keyring import GRACE_SECONDS, Keyring
from fairhall._internal.proof.record import (
    SEED_BYTES,
    Header,
    Json,
    Record,
    Result,
    Seal,
    Signed,
    canonical,
    commitment,
    key_id,
    seconds,
)
from fairhall._internal.proof.witnessing import NOBODY, Witnesses
from fairhall._internal.refusals import Refusal, describe_invalid


def verify(record: Record, key: Keyring, witnesses: Witnesses = NOBODY) -> None:
    """Raise a `Refusal` that names the first thing wrong with the record."""
    verify_streamed(record, record.wagers, key, witnesses)


def verify_streamed(
    signed: Signed, wagers: Iterable[Json], key: Keyring, witnesses: Witnesses | None = NOBODY
) -> None:
    """The wagers are read once, so they need not all be in memory. With `None`, its entropy is taken as given."""
    header = signed.header
    try:
        check_signature(signed, key)
        seed = bytes.fromhex(header.seed)
        if len(seed) != SEED_BYTES or commitment(seed).hex() != header.commitment:
            raise Refusal("wrong-seed", "The seed is not the one that was committed to.")
        _check_numbers(header.model_dump())
        _check_chain(header)
        if witnesses is not None:
            witnessing.check(header, witnesses)
        derivations.named(header.game).read_settings(header)
        expected = _replay(header, header.seal, wagers) if header.seal else _unsealed(header, wagers)
        for part in fields(Result):
            if difference := _difference(part.name, getattr(header, part.name), getattr(expected, part.name)):
                raise Refusal("wrong-result", difference)
    except ValidationError as error:
        raise Refusal("malformed-record", f"The record is malformed: {describe_invalid(error)}.") from None
    except (ArithmeticError, LookupError, ValueError, RecursionError):
        raise Refusal("malformed-record", "The record holds a value that no game can have.") from None


def check_signature(signed: Signed, ring: Keyring) -> None:
    header = signed.header
    if (known := ring.by_id.get(header.key_id)) is None:
        raise Refusal("wrong-key", f"The record names key {header.key_id[:16]}, not {key_id(ring.present)}.")
    if known.retired_at_seconds and seconds(header.opened_at) > known.retired_at_seconds + GRACE_SECONDS:
        raise Refusal("retired-key", f"The key {header.key_id} had been replaced before this round opened.")
    try:
        known.key.verify(bytes.fromhex(signed.signature), canonical(header.model_dump()))
    except InvalidSignature:
        raise Refusal("wrong-signature", "The signature does not match the header.") from None


def _check_numbers(value: object, name: str = "") -> None:
    """Every reader of JSON can hold these exactly."""
    if isinstance(value, dict | list):
        for inner, part in value.items() if isinstance(value, dict) else ((name, item) for item in value):
            _check_numbers(part, inner)
    elif isinstance(value, int | float):
        least = int(name in ("round", "price_cents", "within_calls"))
        if isinstance(value, float) or not least <= value <= (
            10_000 if name.endswith("_rate") else 2**53 - 1
        ):
            raise Refusal("malformed-record", f"{name[:40]} cannot be {json.dumps(value)[:40]}.")


def _check_chain(header: Header) -> None:
    streams, chain = derivations.named(header.game).STREAMS, header.chain
    if not (streams.fullmatch(chain.stream) if streams and chain else not (streams or chain)):
        raise Refusal("wrong-chain", f"The record's chain is not one that {header.game} has.")
    if chain and (chain.previous is None) != (chain.number == 1):
        raise Refusal("wrong-chain", "Every round but the first names the round before it.")


def _unsealed(header: Header, wagers: Iterable[Json]) -> Result:
    if header.status != "void" or any(True for _ in wagers):
        raise Refusal("wrong-seal", "Only a void round with no wagers can lack a seal.")
    return Result()


def _replay(header: Header, seal: Seal, wagers: Iterable[Json]) -> Result:
    if isinstance(wagers, Sized) and len(wagers) != seal.count:
        raise Refusal("wrong-seal", "The wagers are not the ones that were sealed.")
    tree = Tree()

    def counted() -> Iterator[Json]:
        for wager in wagers:
            tree.add(canonical(wager))
            if tree.count > seal.count:
                return  # The seal is broken, however many more there are.
            yield wager

    unread = counted()
    try:
        return derivations.named(header.game).replay(header, seal, unread)
    finally:
        # A broken seal is the cause of whatever the replay found, so it is the one to be named.
        deque(unread, maxlen=0)
        if (tree.root.hex(), tree.count) != (seal.root, seal.count):
            raise Refusal("wrong-seal", "The wagers are not the ones that were sealed.")


def _difference(place: str, found: object, expected: object) -> str | None:
    """The first place where a record departs from its replay."""
    if canonical({"": found}) == canonical({"": expected}):
        return None
    inside: Iterable[tuple[str, object, object]] = ()
    if isinstance(found, dict) and isinstance(expected, dict) and found.keys() == expected.keys():
        inside = ((f"{place}.{name}", found[name], expected[name]) for name in expected)
    elif isinstance(found, list) and isinstance(expected, list):
        if len(found) != len(expected):
            return f"{place} has {len(found)} entries, where the seed and the rules give {len(expected)}."
        inside = ((f"{place}[{index}]", found[index], value) for index, value in enumerate(expected))
    return next(filter(None, (_difference(*part) for part in inside)), None) or (
        f"{place} is {json.dumps(found)[:80]}, where the seed and the rules give {json.dumps(expected)[:80]}."
    )
