"""Check valid records against each other: a run of shared rounds has no gap, no fork and no leak from its pools."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from fairhall._internal.proof import derivations, scratch
from fairhall._internal.proof.record import Header, digest


@dataclass(frozen=True)
class Fault:
    code: str
    sentence: str
    place: tuple[int, int]
    """The epoch and number of the round at which it shows."""


@dataclass(frozen=True)
class Span:
    stream: str
    epoch: int
    first: int
    last: int
    abandoned_from: int | None = None
    """A restored system went on without the rounds from this number to the last."""


class _Link(NamedTuple):
    stream: str
    epoch: int
    number: int
    previous: str | None
    digest: str
    pools: str | None
    """As JSON: the stream's pools at its very start, and into and out of this round. A void round has none."""


_SCHEMA = """
    CREATE TABLE links (stream, epoch, number, previous, digest UNIQUE, pools);
    CREATE INDEX in_order ON links (stream, epoch, number);
    -- The pools after each round, as JSON. Null is a stream that has yet to finish one.
    CREATE TABLE carried (digest PRIMARY KEY, pools) WITHOUT ROWID"""


class Runs:
    """Takes headers in any order. The same record twice counts once."""

    def __init__(self) -> None:
        self._db = scratch.tables(self, _SCHEMA)

    def add(self, header: Header) -> None:
        if (chain := header.chain) is None:
            return
        pools = None
        if header.status == "finished":
            first = derivations.named(header.game).first_pools(header)
            passed = [{pool: side[pool] for pool in first} for side in (header.pools_in, header.pools_out)]
            pools = json.dumps([first, *passed])
        link = _Link(
            stream=chain.stream,
            epoch=chain.epoch,
            number=chain.number,
            previous=chain.previous,
            digest=digest(header),
            pools=pools,
        )
        self._db.execute(
            "INSERT OR IGNORE INTO links (stream, epoch, number, previous, digest, pools) VALUES (?, ?, ?, ?, ?, ?)",
            link,
        )

    def spans(self) -> list[Span]:
        streams = self._db.execute("SELECT DISTINCT stream FROM links ORDER BY 1").fetchall()
        return [span for (stream,) in streams for span in reversed(list(self._spans(stream)))]

    def faults(self) -> Iterator[Fault]:
        self._db.execute("DELETE FROM carried")
        before = None
        for link in map(
            _Link._make, self._db.execute("SELECT * FROM links ORDER BY stream, epoch, number, rowid")
        ):
            if before is None or (before.stream, before.epoch) != (link.stream, link.epoch):
                before = self._parent(link)
            if before and (fault := _break(before, link)):
                yield fault
            if fault := self._carry(link):
                yield fault
            before = link

    def _carry(self, link: _Link) -> Fault | None:
        """Note the pools that this round leaves. After a gap, nothing is known of those that were left to it."""
        found = self._db.execute("SELECT pools FROM carried WHERE digest = ?", [link.previous]).fetchone()
        is_known, left = bool(found) or link.previous is None, json.loads(found[0]) if found else None
        fault = None
        if link.pools:
            first, pools_in, pools_out = json.loads(link.pools)
            if is_known and pools_in != (due := left or first):
                fault = Fault(
                    "wrong-pools",
                    f"{_name(link)} starts from pools of {pools_in}, not the {due} left to it.",
                    link[1:3],
                )
            is_known, left = True, pools_out
        if is_known:
            self._db.execute(
                "INSERT INTO carried (digest, pools) VALUES (?, ?)", [link.digest, json.dumps(left)]
            )
        return fault

    def _parent(self, first: _Link) -> _Link | None:
        """What an epoch's first round follows in an earlier epoch, or else the nearest that there is."""
        return self._first(
            "stream = ? AND epoch < ? AND number < ? ORDER BY digest IS ? DESC, number DESC, epoch",
            *first[:4],
        )

    def _spans(self, stream: str) -> Iterator[Span]:
        """Newest first. Whatever the newest epoch does not descend from was abandoned."""
        heir: _Link | None = None
        for epoch, low, high in self._db.execute(
            "SELECT epoch, min(number), max(number) FROM links WHERE stream = ? GROUP BY 1 ORDER BY 1 DESC",
            [stream],
        ).fetchall():
            lost = None
            if heir:
                parent = self._first("stream = ? AND digest = ? ORDER BY epoch", stream, heir.previous)
                lost = self._from(
                    stream, epoch, heir.number if parent is None or parent.epoch == epoch else low
                )
            yield Span(
                stream=stream, epoch=epoch, first=low, last=high, abandoned_from=lost.number if lost else None
            )
            if lost is None or lost.number > low:
                heir = self._from(stream, epoch, low)

    def _from(self, stream: str, epoch: int, number: int) -> _Link | None:
        return self._first("stream = ? AND epoch = ? AND number >= ? ORDER BY number", stream, epoch, number)

    def _first(self, where_and_order: str, *arguments: object) -> _Link | None:
        """Of equals, the one that was added first."""
        found = self._db.execute(
            f"SELECT * FROM links WHERE {where_and_order}, rowid LIMIT 1", arguments
        ).fetchone()
        return _Link._make(found) if found else None


def _break(before: _Link, link: _Link) -> Fault | None:
    first, last = before.number + 1, link.number - 1
    if first > link.number:
        return Fault("fork", f"{_name(link)} has two different records, both signed.", link[1:3])
    if first <= last:
        missing = f"number {first}" if first == last else f"numbers {first} to {last}"
        return Fault(
            "gap", f"The run of {link.stream} has a gap: there is no valid record of {missing}.", link[1:3]
        )
    if link.previous != before.digest:
        return Fault("wrong-chain", f"{_name(link)} does not follow this record of number {last}.", link[1:3])
    return None


def _name(link: _Link) -> str:
    return f"Number {link.number} of {link.stream}"
