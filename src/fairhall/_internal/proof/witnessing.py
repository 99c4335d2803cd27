"""What the operator and the witness each sign, and the check of a record against it.

docs/reference/records.md has the forms.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Annotated

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import Field, StringConstraints

from fairhall._internal.proof import encoding
from fairhall._internal.proof.beacon import QUICKNET, Beacon, randomness, read_info
from fairhall._internal.proof.record import (
    FROM_BEACON,
    NO_ENTROPY,
    BeaconRound,
    Hash,
    Header,
    Hex,
    Json,
    Part,
    Time,
    WitnessSignature,
    canonical,
    key_id,
    seconds,
)
from fairhall._internal.refusals import Malformed, Refusal

Number = Annotated[int, Field(ge=1, lt=2**53)]
StreamName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9:_-]{1,40}$")]


class Sealed(Part):
    """All that decides a round, apart from the beacon."""

    round: Number
    stream: StreamName
    epoch: Number
    number: Number
    commitment: Hash
    settings_sha256: Hash
    root: Hash
    count: Annotated[int, Field(ge=0, lt=2**53)]

    @property
    def request_text(self) -> bytes:
        return b"fairhall seal\n" + canonical(self.model_dump())

    def statement_text(self, beacon: Beacon, beacon_round: int, signed_at: str) -> bytes:
        named = asdict(beacon) | {"round": beacon_round}
        return b"fairhall witness\n" + canonical(
            {"seal": self.model_dump(), "beacon": named, "signed_at": signed_at}
        )


class SealRequest(Part):
    """From the server to the witness."""

    seal: Sealed
    beacon_sha256: Hash
    """Of the beacon that the server will ask. A statement for another would hold the round up for good."""
    key_id: Hex
    signature: Hex

    @classmethod
    def make(cls, seal: Sealed, beacon: Beacon, signer: Ed25519PrivateKey) -> "SealRequest":
        return cls(
            seal=seal,
            beacon_sha256=beacon.digest,
            key_id=key_id(signer.public_key()),
            signature=signer.sign(seal.request_text).hex(),
        )


class Statement(Part):
    """The witness's answer."""

    key_id: Hex
    beacon_round: Number
    signed_at: Time
    signature: Hex

    def check(self, seal: Sealed, key: Ed25519PublicKey, beacon: Beacon) -> None:
        text = seal.statement_text(beacon, self.beacon_round, self.signed_at)
        if self.key_id != key_id(key) or not has_signed(key, self.signature, text):
            raise Refusal(
                "wrong-witness",
                "The witness did not sign this seal, with these settings and this round of the beacon.",
            )
        if beacon.due_at(self.beacon_round) <= seconds(self.signed_at):
            raise Refusal("early-beacon", "The beacon's round was already public when the witness named it.")


@dataclass(frozen=True)
class Witnesses:
    """Whom a verifier trusts, besides the operator."""

    keys: tuple[Ed25519PublicKey, ...] = ()
    beacons: tuple[Beacon, ...] = (QUICKNET,)
    required: bool = False
    """A shared round that was sealed without one is then a fault."""

    @classmethod
    def read(cls, keys: Iterable[bytes], infos: Iterable[bytes], *, required: bool = False) -> "Witnesses":
        known = tuple(key for pem in keys for key in encoding.read_keys(pem))
        if required and not known:
            raise Malformed("witness-key-needed", "To require a witness, give its public key.")
        return cls(known, (QUICKNET, *map(read_info, infos)), required)


NOBODY = Witnesses()


def settings_digest(settings: Json) -> bytes:
    return sha256(canonical(settings)).digest()


def sealed_in(header: Header) -> Sealed | None:
    """What the witness must have been sent, if this record is true."""
    if not (header.chain and header.seal):
        return None
    return Sealed(
        round=header.round,
        stream=header.chain.stream,
        epoch=(header.seal.witness or header.chain).epoch,
        number=header.chain.number,
        commitment=header.commitment,
        settings_sha256=settings_digest(header.settings).hex(),
        root=header.seal.root,
        count=header.seal.count,
    )


def has_signed(key: Ed25519PublicKey, signature: str, text: bytes) -> bool:
    try:
        key.verify(bytes.fromhex(signature), text)
    except InvalidSignature:
        return False
    return True


def lacks_witness(header: Header) -> bool:
    """Its operator could have chosen its closing entropy."""
    return bool(header.chain and header.seal and header.format == 1)


def check(header: Header, trusted: Witnesses) -> None:
    seal, chain = header.seal, header.chain
    if header.format == 1:
        if seal and (seal.witness or seal.beacon or seal.entropy_source == FROM_BEACON):
            raise Refusal("malformed-record", "A record of format 1 has no witness and no beacon.")
        if trusted.required and lacks_witness(header):
            raise Refusal("not-witnessed", "The round was sealed without a witness.")
        return
    if not (seal and chain and seal.entropy_source == FROM_BEACON and (sealed := sealed_in(header))):
        raise Refusal(
            "malformed-record", "A record of format 2 is of a shared round that was sealed for the beacon."
        )
    is_void = header.status == "void"
    if not (seal.witness and seal.beacon):
        if seal.witness or seal.beacon or not is_void or seal.entropy != NO_ENTROPY:
            raise Refusal(
                "wrong-seal", "Only a round that was voided while it waited can lack its witness and beacon."
            )
        return
    if seal.witness.epoch != chain.epoch and not (is_void and seal.witness.epoch < chain.epoch):
        raise Refusal("wrong-witness", "The witness signed a seal of another epoch.")
    key, beacon = _key_of(seal.witness, trusted), _beacon_of(seal.beacon, trusted)
    if seal.entropy != randomness(bytes.fromhex(seal.beacon.signature)).hex():
        raise Refusal("wrong-beacon", "The closing entropy is not the beacon's randomness.")
    named = seal.witness.model_dump(exclude={"epoch"})
    Statement(**named, beacon_round=seal.beacon.round).check(sealed, key, beacon)


def _key_of(witness: WitnessSignature, trusted: Witnesses) -> Ed25519PublicKey:
    for key in trusted.keys:
        if key_id(key) == witness.key_id:
            return key
    if trusted.keys:
        raise Refusal(
            "wrong-witness", f"The record names witness {witness.key_id[:16]}, whose key was not given."
        )
    raise Refusal(
        "witness-key-needed", "The round has a witness, and cannot be checked without that witness's key."
    )


def _beacon_of(drawn: BeaconRound, trusted: Witnesses) -> Beacon:
    named = [beacon for beacon in trusted.beacons if beacon.chain_hash == drawn.chain_hash]
    for beacon in named:
        if beacon.has_signed(drawn.round, bytes.fromhex(drawn.signature)):
            return beacon
    if named:
        raise Refusal("wrong-beacon", f"This is not the beacon's signature of its round {drawn.round}.")
    raise Refusal(
        "unknown-beacon",
        f"The round was drawn from beacon {drawn.chain_hash[:16]}, whose info was not given.",
    )
