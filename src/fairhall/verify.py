"""Check signed records with nothing but public keys. A key that is not one raises `fairhall.Refusal`."""

from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from os import PathLike
from pathlib import Path

from fairhall._internal.proof import encoding as _encoding
from fairhall._internal.proof import folders as _folders
from fairhall._internal.proof import listing as _listing
from fairhall._internal.proof import witnessing as _witnessing

__all__ = ["Fault", "Findings", "Round", "check_files", "check_record"]


@dataclass(frozen=True, kw_only=True)
class Round:
    game: str
    round_id: int
    is_void: bool
    commitment: str
    """The hash of its seed, to compare with the one that was shown before play."""
    wagers: int
    beacon_round: int | None = None
    """The round of the public beacon that it was drawn from, if it had a witness."""


@dataclass(frozen=True, kw_only=True)
class Fault:
    file: str | None
    """None for a fault in a run of rounds, such as a gap."""
    code: str
    sentence: str


@dataclass(frozen=True, kw_only=True)
class Findings:
    valid: dict[str, int]
    """How many records of each game."""
    faults: list[Fault]


def check_record(
    record: bytes | str,
    *,
    public_key: bytes | str,
    witness_key: bytes | str | None = None,
    beacon_info: bytes | str | None = None,
    require_witness: bool = False,
) -> Round:
    """Each is the text of its file. Raises a `fairhall.Refusal` that names the first thing wrong.

    A record of format 2 needs `witness_key`, and `beacon_info` too unless the beacon was drand's quicknet.
    """
    key, witnesses = (
        _encoding.read_key(_bytes(public_key)),
        _witnesses(witness_key, beacon_info, require_witness),
    )
    header = _folders.verified(BytesIO(_bytes(record)), key, witnesses)
    return Round(
        game=header.game,
        round_id=header.round,
        is_void=header.status == "void",
        commitment=header.commitment,
        wagers=header.seal.count if header.seal else 0,
        beacon_round=header.seal.beacon.round if header.seal and header.seal.beacon else None,
    )


def check_files(
    paths: str | PathLike[str] | Iterable[str | PathLike[str]],
    *,
    public_key: bytes | str,
    allow_gaps: bool = False,
    witness_key: bytes | str | None = None,
    beacon_info: bytes | str | None = None,
    require_witness: bool = False,
) -> Findings:
    """Check each record in these files and folders, and then each run of shared rounds."""
    given = [Path(paths)] if isinstance(paths, str | PathLike) else list(map(Path, paths))
    key, witnesses = (
        _folders.keyring(_bytes(public_key), given),
        _witnesses(witness_key, beacon_info, require_witness),
    )
    removed = _folders.signed_removals(key, given)
    found = _folders.check(_listing.Files(given), key, allow_gaps, witnesses=witnesses, removed=removed)
    faults = [Fault(file=fault.file, code=fault.code, sentence=fault.sentence) for fault in found.faults]
    return Findings(valid=found.valid, faults=faults)


def _witnesses(key: bytes | str | None, info: bytes | str | None, required: bool) -> _witnessing.Witnesses:
    keys, infos = ([] if text is None else [_bytes(text)] for text in (key, info))
    return _witnessing.Witnesses.read(keys, infos, required=required)


def _bytes(text: bytes | str) -> bytes:
    return text.encode(errors="replace") if isinstance(text, str) else text
