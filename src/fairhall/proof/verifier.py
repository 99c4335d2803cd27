"""Check a record with nothing but the operator's public key."""

import pkgutil
from collections.abc import Callable
from dataclasses import fields
from importlib import import_module

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pydantic import ValidationError

from fairhall.draws.merkle import Tree
from fairhall.proof import games
from fairhall.proof.record import (
    SEED_BYTES,
    Header,
    Json,
    Record,
    Result,
    Seal,
    canonical,
    commitment,
    key_id,
)
from fairhall.refusals import Refusal, describe_invalid

Replay = Callable[[Header, Seal, list[Json]], Result]

_GAMES = frozenset(module.name for module in pkgutil.iter_modules(games.__path__))


def verify(record: Record, key: Ed25519PublicKey) -> None:
    """Raise a `Refusal` that names the first thing wrong with the record."""
    header = record.header
    _check_signature(record, key)
    seed = bytes.fromhex(header.seed)
    if len(seed) != SEED_BYTES or commitment(seed).hex() != header.commitment:
        raise Refusal("wrong-seed", "The seed is not the one that was committed to.")
    _check_seal(header, record.wagers)
    expected = _replay(header, header.seal, record.wagers) if header.seal else Result()
    for part in fields(Result):
        if canonical({"": getattr(header, part.name)}) != canonical({"": getattr(expected, part.name)}):
            raise Refusal("wrong-result", f"The seed and the rules do not give this record's {part.name}.")


def _check_signature(record: Record, key: Ed25519PublicKey) -> None:
    if record.header.key_id != key_id(key):
        raise Refusal("wrong-key", f"The record names key {record.header.key_id}, not {key_id(key)}.")
    try:
        key.verify(bytes.fromhex(record.signature), canonical(record.header.model_dump()))
    except InvalidSignature:
        raise Refusal("wrong-signature", "The signature does not match the header.") from None


def _check_seal(header: Header, wagers: list[Json]) -> None:
    if header.seal is None:
        if wagers or header.status != "void":
            raise Refusal("wrong-seal", "Only a void round with no wagers can lack a seal.")
        return
    tree = Tree(map(canonical, wagers))
    if (tree.root.hex(), tree.count) != (header.seal.root, header.seal.count):
        raise Refusal("wrong-seal", "The wagers are not the ones that were sealed.")


def _replay(header: Header, seal: Seal, wagers: list[Json]) -> Result:
    if header.game not in _GAMES:
        raise Refusal("unknown-game", f"This version of Fairhall knows no game {header.game[:40]!r}.")
    replay: Replay = import_module(f"{games.__name__}.{header.game}").replay
    try:
        return replay(header, seal, wagers)
    except ValidationError as error:
        raise Refusal("malformed-record", f"The record is malformed: {describe_invalid(error)}.") from None
