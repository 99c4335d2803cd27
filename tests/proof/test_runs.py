import pytest

from fairhall._internal.proof.encoding import read_record
from fairhall._internal.proof.record import Chain, digest
from fairhall._internal.proof.runs import Runs, Span
from tests.support.files import ROOT

FIRST = read_record((ROOT / "docs" / "example" / "record.json").read_bytes()).header


def after(header, epoch=1, **changes):
    chain = Chain(stream="holdem", epoch=epoch, number=header.chain.number + 1, previous=digest(header))
    pools = header.pools_out or FIRST.pools_out
    return FIRST.model_copy(update={"chain": chain, "pools_in": pools, "pools_out": pools} | changes)


SECOND = after(FIRST)
THIRD = after(SECOND)
VOID = after(FIRST, status="void", pools_in={}, pools_out={})
SKIMMED = {"pool": 0, "jackpot": 99_999}


def run_of(*headers):
    runs = Runs()
    for header in headers:
        runs.add(header)
    return runs


@pytest.mark.parametrize(
    ("headers", "codes"),
    [
        ([THIRD, FIRST, SECOND, FIRST], []),
        ([SECOND, THIRD], []),
        ([FIRST, VOID, after(VOID)], []),
        ([FIRST, SECOND, THIRD, after(FIRST, epoch=2)], []),
        ([FIRST, THIRD], ["gap"]),
        ([FIRST, after(SECOND, epoch=2)], ["gap"]),
        ([FIRST, SECOND, after(VOID, epoch=2)], ["wrong-chain"]),
        ([FIRST, SECOND, after(FIRST, round=9)], ["fork"]),
        ([FIRST, after(FIRST, round=9), THIRD], ["wrong-chain"]),
        ([FIRST, after(FIRST, pools_in=SKIMMED)], ["wrong-pools"]),
        ([FIRST, VOID, after(VOID, pools_in=SKIMMED)], ["wrong-pools"]),
        ([FIRST, after(FIRST, epoch=2, pools_in=SKIMMED)], ["wrong-pools"]),
        ([FIRST.model_copy(update={"pools_in": SKIMMED})], ["wrong-pools"]),
    ],
)
def test_a_run_has_no_gap_fork_or_leak(headers, codes):
    assert [fault.code for fault in run_of(*headers).faults()] == codes


def test_it_says_where_the_run_begins_and_ends_since_it_cannot_see_beyond():
    assert run_of(THIRD, SECOND).spans() == [Span("holdem", 1, 2, 3)]


def test_it_names_the_rounds_that_a_restored_system_went_on_without():
    def abandoned(*headers):
        runs = run_of(FIRST, SECOND, THIRD, *headers)
        assert list(runs.faults()) == []
        return [span.abandoned_from for span in runs.spans()]

    assert abandoned(after(THIRD, epoch=5)) == [None, None]
    assert abandoned(after(FIRST, epoch=5)) == [2, None]
    assert abandoned(after(FIRST, epoch=5), after(FIRST, epoch=9)) == [2, 2, None]
    assert abandoned(after(FIRST, epoch=5), after(SECOND, epoch=9)) == [3, 2, None]
