"""Check files of records, each by itself and then against each other."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from fairhall._internal.proof import encoding, verifier
from fairhall._internal.proof.runs import Runs, Span
from fairhall._internal.refusals import Malformed, Refusal


@dataclass(frozen=True)
class Fault:
    file: str | None
    code: str
    sentence: str


@dataclass(frozen=True)
class Findings:
    valid: dict[str, int]
    runs: list[Span]
    faults: list[Fault]


def check(
    files: Iterable[Path],
    key: Ed25519PublicKey,
    allow_gaps: bool,
    progress: Callable[[], None] = lambda: None,
) -> Findings:
    runs, valid, faults = Runs(), Counter[str](), []
    for file in files:
        try:
            record = encoding.read_record(read(file))
            verifier.verify(record, key)
            runs.add(record.header)
            valid[record.header.game] += 1
        except Refusal as refusal:
            faults.append(Fault(str(file), refusal.code, refusal.sentence))
        progress()
    faults += [Fault(None, f.code, f.sentence) for f in runs.faults() if not (allow_gaps and f.code == "gap")]
    return Findings(dict(valid), runs.spans(), faults)


def find(paths: list[Path]) -> list[Path]:
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise Malformed("unreadable", f"There is no {path}.")
        # A Mac leaves a file named ._NAME beside each that it copies to a memory stick.
        files += sorted(path.rglob("[!.]*.[jJ][sS][oO][nN]")) if path.is_dir() else [path]
    if not files:
        raise Malformed("no-records", f"There is no .json file in {', '.join(map(str, paths))}.")
    return list(dict.fromkeys(files))


def read(file: Path) -> bytes:
    try:
        if file.stat().st_size > encoding.MOST_BYTES:
            raise Malformed(
                "too-large", f"A record is at most {encoding.MOST_BYTES:,} bytes, and {file} is larger."
            )
        return file.read_bytes()
    except OSError as error:
        raise Malformed("unreadable", f"Cannot read {file}: {error.strerror}.") from None
