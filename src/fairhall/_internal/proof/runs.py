"""Check valid records against each other: a run of shared rounds has no gap, no fork and no leak from its pools."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from fairhall._internal.proof import derivations
from fairhall._internal.proof.record import Chain, Header, digest


@dataclass(frozen=True)
class Fault:
    code: str
    sentence: str


@dataclass(frozen=True)
class Span:
    stream: str
    epoch: int
    first: int
    last: int
    abandoned_from: int | None = None
    """A restored system went on without the rounds from this number to the last."""


@dataclass(frozen=True, slots=True)
class _Link:
    chain: Chain
    digest: str
    first_pools: dict[str, int] | None
    pools: tuple[dict[str, int], dict[str, int]] | None
    """In and out, of those that pass along the stream. A void round leaves them as they were."""


class Runs:
    """Takes headers in any order. The same record twice counts once."""

    def __init__(self) -> None:
        self._streams: defaultdict[str, dict[str, _Link]] = defaultdict(dict)

    def add(self, header: Header) -> None:
        if header.chain is None:
            return
        pools = first = None
        if header.status == "finished":
            first = derivations.named(header.game).first_pools(header)
            pools = {p: header.pools_in[p] for p in first}, {p: header.pools_out[p] for p in first}
        link = _Link(header.chain, digest(header), first, pools)
        self._streams[header.chain.stream][link.digest] = link

    def spans(self) -> list[Span]:
        return [span for runs in self._epochs() for span in reversed(list(_spans(runs)))]

    def faults(self) -> Iterator[Fault]:
        # The pools after each round. None is a stream that has yet to finish one.
        carried: dict[str | None, dict[str, int] | None] = {None: None}
        for parent, run in ((_parent(run[0], runs), run) for runs in self._epochs() for run in runs):
            for before, link in zip([parent, *run], run, strict=False):
                if before and (fault := _break(before, link)):
                    yield fault
                previous = link.chain.previous
                if link.pools:
                    pools_in, carried[link.digest] = link.pools
                    if previous in carried and pools_in != (left := carried[previous] or link.first_pools):
                        yield Fault(
                            "wrong-pools",
                            f"{_name(link)} starts from pools of {pools_in}, not the {left} left to it.",
                        )
                elif previous in carried:
                    carried[link.digest] = carried[previous]

    def _epochs(self) -> Iterator[list[list[_Link]]]:
        """For each stream, the run of each epoch."""
        for _, links in sorted(self._streams.items()):
            in_order = sorted(links.values(), key=lambda link: (link.chain.epoch, link.chain.number))
            yield [list(run) for _, run in groupby(in_order, key=lambda link: link.chain.epoch)]


def _parent(first: _Link, runs: list[list[_Link]]) -> _Link | None:
    """What an epoch's first round follows in an earlier epoch, or else the nearest that there is."""
    epoch, number = first.chain.epoch, first.chain.number
    earlier = (
        link for run in runs for link in run if link.chain.epoch < epoch and link.chain.number < number
    )
    return max(
        earlier, key=lambda link: (link.digest == first.chain.previous, link.chain.number), default=None
    )


def _spans(runs: list[list[_Link]]) -> Iterator[Span]:
    """Newest first. Whatever the newest epoch does not descend from was abandoned."""
    epochs = {link.digest: link.chain.epoch for run in runs for link in run}
    heir: Chain | None = None
    for run in reversed(runs):
        first, kept = run[0].chain, run
        if heir:
            is_parent = epochs.get(heir.previous or "", first.epoch) == first.epoch
            kept = [link for link in run if is_parent and link.chain.number < heir.number]
        lost = run[len(kept)].chain.number if len(kept) < len(run) else None
        yield Span(first.stream, first.epoch, first.number, run[-1].chain.number, lost)
        heir = first if kept else heir


def _break(before: _Link, link: _Link) -> Fault | None:
    first, last = before.chain.number + 1, link.chain.number - 1
    if first > link.chain.number:
        return Fault("fork", f"{_name(link)} has two different records, both signed.")
    if first <= last:
        missing = f"number {first}" if first == last else f"numbers {first} to {last}"
        return Fault(
            "gap", f"The run of {link.chain.stream} has a gap: there is no valid record of {missing}."
        )
    if link.chain.previous != before.digest:
        return Fault("wrong-chain", f"{_name(link)} does not follow this record of number {last}.")
    return None


def _name(link: _Link) -> str:
    return f"Number {link.chain.number} of {link.chain.stream}"
