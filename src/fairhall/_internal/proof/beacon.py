"""A drand beacon of the unchained kind that signs on G1, as quicknet does."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from hashlib import sha256
from math import ceil
from typing import Annotated, Literal

from py_arkworks_bls12381 import GT, G1Point, G2Point
from pydantic import AliasChoices, AliasPath, BaseModel, Field, StringConstraints, ValidationError

from fairhall._internal.proof.record import Hash, Hex, canonical
from fairhall._internal.refusals import Malformed, describe_invalid

_TAG = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_"
SCHEME = "bls-unchained-g1-rfc9380"


@dataclass(frozen=True)
class Beacon:
    chain_hash: str
    public_key: str
    genesis_time: int
    period: int

    @property
    def is_quicknet(self) -> bool:
        return self == QUICKNET

    @property
    def digest(self) -> str:
        return sha256(canonical(asdict(self))).hexdigest()

    def due_at(self, number: int) -> int:
        """In seconds since 1970. Nobody can know a round's signature before then."""
        return self.genesis_time + (number - 1) * self.period

    def first_due_from(self, seconds: float) -> int:
        return max(1, ceil((seconds - self.genesis_time) / self.period) + 1)

    def has_signed(self, number: int, signature: bytes) -> bool:
        try:
            point = G1Point.from_compressed_bytes(signature)  # It also checks the subgroup.
        except ValueError:
            return False
        # A second spelling of the same point would give other randomness.
        if point.to_compressed_bytes() != signature:
            return False
        return GT.pairing_check([point, -message(number)], [G2Point(), self.point])

    @cached_property
    def point(self) -> G2Point:
        return G2Point.from_compressed_bytes(bytes.fromhex(self.public_key))


QUICKNET = Beacon(
    chain_hash="52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971",
    public_key="83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c"
    "8c4b450b6a0a6c3ac6a5776a2d1064510d1fec758c921cc22b0e17e63aaf4bcb"
    "5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a",
    genesis_time=1692803367,
    period=3,
)


def message(number: int) -> G1Point:
    return G1Point.hash_to_curve(sha256(number.to_bytes(8)).digest(), _TAG)


def randomness(signature: bytes) -> bytes:
    return sha256(signature).digest()


def chain_hash(*, period: int, genesis_time: int, public_key: bytes, seed: bytes, beacon_id: str) -> str:
    """As drand derives it, which leaves out the name of a network's first chain."""
    name = b"" if beacon_id == "default" else beacon_id.encode(errors="replace")
    return sha256(period.to_bytes(4) + genesis_time.to_bytes(8) + public_key + seed + name).hexdigest()


class _Info(BaseModel):
    """Each field has one name in version 1 of drand's API, and another in version 2."""

    hash: Hash = Field(validation_alias=AliasChoices("hash", "chain_hash"))
    public_key: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{192}$")]
    genesis_time: Annotated[int, Field(strict=True, ge=0, lt=2**40)]
    period: Annotated[int, Field(strict=True, ge=1, le=3600)]
    scheme: Literal["bls-unchained-g1-rfc9380"] = Field(validation_alias=AliasChoices("schemeID", "scheme"))
    seed: Hex = Field(validation_alias=AliasChoices("groupHash", "genesis_seed"))
    beacon_id: str = Field("", validation_alias=AliasChoices(AliasPath("metadata", "beaconID"), "beacon_id"))


def read_info(raw: bytes) -> Beacon:
    """What a relay answers at `/CHAIN_HASH/info` or `/v2/chains/CHAIN_HASH/info`."""
    try:
        info = _Info.model_validate(json.loads(raw))
        beacon = Beacon(info.hash, info.public_key, info.genesis_time, info.period)
    except ValidationError as error:
        raise _not_info(describe_invalid(error)) from None
    except (ValueError, RecursionError):
        raise _not_info("it is not JSON") from None
    if not _has_key(beacon):
        raise _not_info("public_key is not a key on G2")
    # Anyone could otherwise give a key of their own under quicknet's hash.
    if info.hash != chain_hash(
        period=info.period,
        genesis_time=info.genesis_time,
        public_key=bytes.fromhex(info.public_key),
        seed=bytes.fromhex(info.seed),
        beacon_id=info.beacon_id,
    ):
        raise _not_info("its hash is not the one that its key and its other fields give")
    return beacon


def _has_key(beacon: Beacon) -> bool:
    try:
        return beacon.point != G2Point.identity()
    except ValueError:
        return False


def _not_info(cause: str) -> Malformed:
    return Malformed("not-beacon-info", f"This is not the info of a drand chain like quicknet: {cause}.")
