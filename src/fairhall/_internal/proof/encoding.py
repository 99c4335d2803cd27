"""A record and a public key as the text of a file."""

import json
import re
import textwrap
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from itertools import islice

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_pem_public_key
from pydantic import ValidationError

from fairhall._internal.proof.keyring import KeyChange, Keyring
from fairhall._internal.proof.record import NEWEST_FORMAT, Json, Record, Signed, canonical
from fairhall._internal.refusals import Malformed, describe_invalid, without_repeats

MOST_BYTES = 1 << 30
"""About 19 million Hold'em tickets."""
MOST_FIELDS = 1000

KEY_FILE = "public-key.pem"
"""In a folder of records."""

_CHANGE = "FAIRHALL KEY CHANGE"
_WAGERS_AT_ONCE = 1000
_LISTED = "At most 5 faults are named, and in a list only the first."


def write_record(signed: Signed, wagers: Iterable[Json]) -> Iterator[bytes]:
    """In pieces, with a line for each wager."""
    yield canonical(signed.model_dump()).removesuffix(b"}") + b',"wagers":['
    unwritten, joint = iter(wagers), b"\n"
    while lines := [canonical(wager) for wager in islice(unwritten, _WAGERS_AT_ONCE)]:
        yield joint + b",\n".join(lines)
        joint = b",\n"
    yield b"\n]}\n"


def read_record(raw: bytes) -> Record:
    """All at once. `streaming.py` is for one that may be large."""
    try:
        return as_record(json.loads(raw, object_pairs_hook=read_object))
    except json.JSONDecodeError as error:
        raise not_json(f" ({error.msg} at line {error.lineno})") from None
    except (ValueError, RecursionError):
        raise not_json() from None


def not_json(where: str = "") -> Malformed:
    return Malformed("not-json", f"This is not JSON{where}.")


def as_record(found: object) -> Record:
    if not (isinstance(found, dict) and isinstance(header := found.get("header"), dict)):
        raise Malformed("malformed-record", "This is not a record: it has no header.")
    if isinstance(version := header.get("format"), int) and version > NEWEST_FORMAT:
        raise Malformed(
            "newer-format", f"The record's format is newer than {NEWEST_FORMAT}, which this Fairhall reads."
        )
    try:
        return Record.model_validate(found)
    except ValidationError as error:
        raise Malformed(
            "malformed-record", f"The record is malformed: {describe_invalid(error)}. {_LISTED}"
        ) from None


def read_object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(pairs) > MOST_FIELDS:
        raise Malformed("malformed-record", f"An object in a record has at most {MOST_FIELDS:,} fields.")
    return without_repeats(pairs)


def write_key(ring: Keyring) -> str:
    """The present key comes first, so a reader that knows nothing of changes finds that."""
    pem = ring.present.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
    return pem + "".join(write_block(_CHANGE, change.statement) for change in ring.changes)


def write_block(label: str, data: bytes) -> str:
    return f"-----BEGIN {label}-----\n{textwrap.fill(b64encode(data).decode(), 64)}\n-----END {label}-----\n"


def read_keys(raw: bytes) -> list[Ed25519PublicKey]:
    """A file of one or more keys that do not vouch for each other, as witnesses' do not."""
    text = raw.decode(json.detect_encoding(raw), errors="replace")
    blocks = re.findall("-----BEGIN PUBLIC KEY-----[^-]*-----END PUBLIC KEY-----", text)
    return [read_key(block.encode()).trusted for block in blocks or [""]]


def read_key(raw: bytes) -> Keyring:
    try:
        text = raw.decode(json.detect_encoding(raw))
        key = load_pem_public_key(text.encode())
        statements = [
            b64decode(body) for body in re.findall(f"-----BEGIN {_CHANGE}-----([^-]*)-----END", text)
        ]
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise Malformed("not-a-key", "The key must be an Ed25519 public key, as PEM.")
    return Keyring(key, list(map(KeyChange.checked, statements)))
