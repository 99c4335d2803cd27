"""What a witness has seen, for people and for monitors."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from fairhall._internal.paging import Paging
from fairhall._internal.proof.record import key_id
from fairhall._internal.witness.following import Follower
from fairhall._internal.witness.signing import Witness

MOST_FAULTS = 500


@dataclass(frozen=True)
class Fault:
    id: int
    at: datetime
    code: str
    stream: str
    name: str
    epoch: int
    number: int
    sentence: str


@dataclass(frozen=True)
class Totals:
    stream: str
    name: str
    """By the operator's word. It is the stream itself until the server has given one."""
    replayed: int
    witnessed: int
    void: int
    sales_cents: int
    prizes_cents: int
    last_sealed_at: datetime | None
    """A stream that is still played and is no longer sealed here has gone round the witness."""


@dataclass(frozen=True)
class Status:
    rounds: int
    """Seals signed."""
    unpublished: int
    faults: list[Fault]
    """The newest first."""
    next: int | None
    """As `before`, it gives older faults."""
    faults_by_code: dict[str, int]
    streams: list[Totals]
    watching: str
    read_at: datetime | None
    key_id: str
    beacon: str
    is_quicknet: bool


def read(
    witness: Witness,
    follower: Follower,
    before: int | None = None,
    first: date | None = None,
    last: date | None = None,
) -> Status:
    """The totals are of rounds that ended from `first` to `last`, in UTC."""
    journal, paging = witness.journal, Paging(before or 0, MOST_FAULTS)
    found = journal.run(
        """SELECT id, at, code, stream, coalesce(name, stream), epoch, number, sentence
           FROM faults LEFT JOIN names USING (stream) WHERE id < ? ORDER BY id DESC LIMIT ?""",
        paging.before,
        paging.rows,
    )
    listed = [
        Fault(
            id=id_,
            at=_moment(at),
            code=code,
            stream=stream,
            name=name,
            epoch=epoch,
            number=number,
            sentence=sentence,
        )
        for id_, at, code, stream, name, epoch, number, sentence in found
    ]
    faults = paging.page(listed, lambda fault: fault.id)
    totals = journal.run(
        """SELECT stream, coalesce(name, stream),
                  sum(replayed), sum(witnessed), sum(void), sum(sales_cents), sum(prizes_cents),
                  (SELECT signed_at FROM seals WHERE stream = totals.stream ORDER BY epoch DESC, number DESC LIMIT 1)
           FROM totals LEFT JOIN names USING (stream) WHERE day BETWEEN ? AND ?
           GROUP BY 1 ORDER BY length(stream), 1""",
        str(first or date.min),
        str(last or date.max),
    )
    return Status(
        rounds=journal.value("SELECT max(rowid) FROM seals") or 0,  # None is ever deleted.
        unpublished=journal.value("SELECT count(*) FROM seals WHERE NOT is_published"),
        faults=faults.items,
        next=faults.next,
        faults_by_code=dict(journal.run("SELECT code, count(*) FROM faults GROUP BY 1")),
        streams=[
            Totals(
                stream=stream,
                name=name,
                replayed=replayed,
                witnessed=witnessed,
                void=void,
                sales_cents=sales,
                prizes_cents=prizes,
                last_sealed_at=sealed_at and _moment(sealed_at),
            )
            for stream, name, replayed, witnessed, void, sales, prizes, sealed_at in totals
        ],
        watching=follower.url,
        read_at=_moment(follower.read_at) if follower.read_at else None,
        key_id=key_id(journal.signer.public_key()),
        beacon=witness.beacon.chain_hash,
        is_quicknet=witness.beacon.is_quicknet,
    )


def metrics(status: Status) -> bytes:
    return generate_latest(_Metrics(status))


@dataclass
class _Metrics(Collector):
    status: Status

    def collect(self) -> Iterator[Metric]:
        status, prefix = self.status, "fairhall_witness_"
        yield CounterMetricFamily(f"{prefix}seals", "Seals signed.", status.rounds)
        yield GaugeMetricFamily(f"{prefix}unpublished", "Seals that have no record yet.", status.unpublished)
        read_at = status.read_at.timestamp() if status.read_at else 0
        yield GaugeMetricFamily(f"{prefix}read_timestamp_seconds", "When the server last answered.", read_at)
        yield GaugeMetricFamily(f"{prefix}faults", "Faults that stand.", sum(status.faults_by_code.values()))
        each = GaugeMetricFamily(
            f"{prefix}fault", "1 for each of the newest.", labels=["code", "stream", "epoch", "number"]
        )
        for fault in status.faults:
            each.add_metric([fault.code, fault.stream, str(fault.epoch), str(fault.number)], 1)
        yield each
        sealed = GaugeMetricFamily(
            f"{prefix}seal_timestamp_seconds", "The last seal signed.", labels=["stream"]
        )
        for stream in status.streams:
            sealed.add_metric(
                [stream.stream], stream.last_sealed_at.timestamp() if stream.last_sealed_at else 0
            )
        yield sealed
        for name in ("replayed", "witnessed", "void", "sales_cents", "prizes_cents"):
            total = CounterMetricFamily(prefix + name, "Of the records that replayed.", labels=["stream"])
            for stream in status.streams:
                total.add_metric([stream.stream], getattr(stream, name))
            yield total


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
