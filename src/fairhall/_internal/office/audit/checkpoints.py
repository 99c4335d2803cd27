"""A checkpoint: one signed line that names a link of the chain, to be kept somewhere else."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from fairhall._internal.refusals import Malformed
from fairhall._internal.store.secrets.keys import Keys

_LINE = re.compile(r"(fh1\.([0-9]{1,18})\.([0-9]{8}t[0-9]{6}z)\.([0-9a-f]{64}))\.([0-9a-f]{128})")
_TIME = "%Y%m%dt%H%M%Sz"


@dataclass(frozen=True)
class Checkpoint:
    link: int
    digest: bytes
    at: datetime


def sign(keys: Keys, checkpoint: Checkpoint) -> str:
    body = f"fh1.{checkpoint.link}.{checkpoint.at.astimezone(UTC):{_TIME}}.{checkpoint.digest.hex()}"
    return f"{body}.{keys.signer.sign(body.encode()).hex()}"


def read(keys: Keys, line: str) -> Checkpoint | None:
    """None unless this installation signed it."""
    parts = _LINE.fullmatch(line)
    if parts is None or not keys.ring.has_signed(bytes.fromhex(parts[5]), parts[1].encode()):
        return None
    return Checkpoint(
        int(parts[2]), bytes.fromhex(parts[4]), datetime.strptime(parts[3], _TIME).replace(tzinfo=UTC)
    )


def find(text: str) -> list[str]:
    """The checkpoints in a file, a mail or what was typed from paper, however it was wrapped."""
    plain = re.sub(r"[\s>]", "", text).lower()
    lines = [found[0] for found in _LINE.finditer(plain)]
    if not lines or len(lines) != len(re.findall(r"fh[0-9]\.", plain)):
        raise Malformed(
            "not-a-checkpoint", "A checkpoint is missing or cut short. It begins fh1. and has five parts."
        )
    return lines
