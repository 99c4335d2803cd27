"""The record format. docs/reference/records.md is its specification."""

import calendar
import json
import operator
import re
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Annotated, Any, Literal

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pydantic import (
    BaseModel,
    ConfigDict,
    FailFast,
    Field,
    NonNegativeInt,
    PositiveInt,
    StringConstraints,
    field_validator,
)
from pydantic_core import to_json

Json = dict[str, Any]
Hex = Annotated[str, StringConstraints(pattern=r"^([0-9a-f]{2})+$")]
Hash = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
Time = Annotated[
    str, StringConstraints(pattern=r"^[0-9]{4}(-[0-9]{2}){2}T([0-9]{2}:){2}[0-9]{2}\.[0-9]{6}Z$")
]
_Pools = dict[str, NonNegativeInt]
_Objects = Annotated[
    list[Json], FailFast()
]  # Or each of a million wrong items would get an error of its own.

SEED_BYTES = 64
NEWEST_FORMAT = 2

FROM_SYSTEM, FROM_BEACON = "operating-system", "beacon"
SHARED_SOURCES = (FROM_SYSTEM, FROM_BEACON)
"""Where a shared round's closing entropy can come from."""
NO_ENTROPY = "00" * 32
"""In a round that was voided while it waited for the beacon."""


class Part(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)


class WitnessSignature(Part):
    key_id: Hex
    epoch: PositiveInt
    """The round's, when it was sealed. A release may move it to a later one, to void it."""
    signed_at: Time
    signature: Hex


class BeaconRound(Part):
    chain_hash: Hash
    round: PositiveInt
    signature: Hex


class Seal(Part):
    root: Hex
    count: int
    entropy: Hash
    entropy_source: str
    sealed_at: Time
    witness: WitnessSignature | None = Field(None, exclude_if=operator.not_)
    beacon: BeaconRound | None = Field(None, exclude_if=operator.not_)

    @field_validator("witness", "beacon")
    @classmethod
    def _is_left_out_and_never_null(cls, part: object) -> object:
        """A null would not be in the text that is signed."""
        if part is None:
            raise ValueError("Leave it out, or give an object")
        return part


class Chain(Part):
    """A shared round's place in its stream."""

    stream: str
    epoch: PositiveInt
    number: PositiveInt
    previous: Hex | None


class Header(Part):
    """What is signed. A round voided before its seal has no seal and no outcome."""

    format: Annotated[int, Field(ge=1, le=NEWEST_FORMAT)]
    key_id: Hex
    game: str
    round: int
    chain: Chain | None
    status: Literal["finished", "void"]
    opened_at: Time
    ended_at: Time
    commitment: Hex
    seed: Hex
    settings: Json
    seal: Seal | None
    outcome: Json | None
    claims: _Objects
    prizes: _Objects
    pools_in: _Pools
    pools_out: _Pools


class Signed(Part):
    header: Header
    signature: Hex


class Record(Signed):
    wagers: _Objects


class WagerProof(Signed):
    """Shows that one wager was sealed in a round, without the others."""

    wager: Json
    index: int
    path: Annotated[list[Hex], FailFast()]


@dataclass(frozen=True)
class Result:
    """The part of a header that a game's rules decide."""

    outcome: Json | None = None
    claims: list[Json] = field(default_factory=list)
    prizes: list[Json] = field(default_factory=list)
    pools_in: dict[str, int] = field(default_factory=dict)
    pools_out: dict[str, int] = field(default_factory=dict)


_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), allow_nan=False)


def canonical(value: Json) -> bytes:
    """The bytes that are hashed or signed: ASCII JSON with sorted keys and no spaces."""
    return _ENCODER.encode(value).encode()


def commitment(seed: bytes) -> bytes:
    return sha256(seed).digest()


def digest(header: Header) -> str:
    """What the next round in a stream names as `previous`."""
    return sha256(canonical(header.model_dump())).hexdigest()


def seconds(timestamp: str) -> int:
    """A record's time, in whole seconds since 1970."""
    return calendar.timegm(tuple(map(int, re.findall("[0-9]+", timestamp)[:6])))


def key_id(key: Ed25519PublicKey) -> str:
    return sha256(key.public_bytes_raw()).hexdigest()[:16]


def leaf(wager: Json) -> bytes:
    """`canonical`, six times as fast, for a wager of our own making: its keys are in order and its text is ASCII."""
    return to_json(wager)
