"""A server that cheats, against an honest witness."""

import json
import time

import httpx
import pytest

from fairhall import Refusal, verify
from fairhall._internal.proof.record import Header, Result, canonical, commitment
from fairhall._internal.proof.witnessing import sealed_in
from fairhall._internal.store.secrets import rotation
from fairhall._internal.witness import examining
from tests.support.games.holdem import OPENING, at, buy, make_draw
from tests.support.recovery import hold, release


@pytest.fixture
async def outside(new_witnessed):
    outside = await new_witnessed(at=OPENING)
    await outside.world.catch_up()
    return outside


async def draw(outside, number=1):
    world = outside.world
    await buy(await world.staff("anchor-clerk"), first_draw=number, hands=5)
    await world.set_clock(at(f"20:{number - 1:02}:50"))
    await outside.bring_entropy()
    return await world.caller().get(f"/rounds/{(await make_draw(world, number))['id']}/record")


def path_of(record):
    return f"/rounds/{record['header']['round']}/record"


def seal_of(record):
    return sealed_in(Header.model_validate(record["header"]))


async def verdict(outside, record, **how):
    try:
        pem = (await outside.world.http.get("/api/v1/public-key")).text
        verify.check_record(json.dumps(record), public_key=pem, **outside.trusted, **how)
    except Refusal as refusal:
        return refusal.code
    return "valid"


def refused(outside, seal, **changes):
    with pytest.raises(Refusal) as raised:
        outside.ask(seal, **changes)
    return raised.value.code


def drawn_locally(header, wagers):
    del header["seal"]["witness"], header["seal"]["beacon"]
    header["seal"] |= {"entropy": "14" * 32, "entropy_source": "operating-system"}
    header["format"] = 1


async def test_an_honest_server_has_no_faults_and_its_sums_are_the_ledgers(outside):
    records = [await draw(outside, number) for number in (1, 2)]
    assert [await verdict(outside, record, require_witness=True) for record in records] == ["valid"] * 2
    assert await outside.look() == []
    found = outside.status
    won = await outside.world.owner.fetchval("SELECT coalesce(sum(won_cents), 0) FROM holdem_venue_days")
    assert (found.rounds, found.unpublished) == (2, 0)
    async with httpx.AsyncClient(trust_env=False) as http:
        [read] = (await http.get(f"{outside.service.url}/records/holdem/2")).json()["items"]
    assert read["header"] == records[1]["header"]
    assert [tuple(vars(totals).values())[2:-1] for totals in found.streams] == [(2, 2, 0, 2000, won)]


async def test_a_number_of_5000_digits_is_refused_by_the_server_and_the_stand_in_relay(outside):
    huge = "9" * 5000
    for path in (
        f"/rounds/{huge}/record",
        f"/rounds/1/wagers/{huge}",
        f"/streams/holdem/rounds?after_number={huge}",
    ):
        assert (await outside.world.http.get(f"/api/v1{path}")).status_code == 422
    async with httpx.AsyncClient(trust_env=False) as http:
        answer = await http.get(f"{outside.relays[0].url}/{outside.stand_in.beacon.chain_hash}/public/{huge}")
    assert answer.status_code == 400


async def test_a_round_is_sealed_once_however_it_is_disguised(outside):
    record = await draw(outside)
    seal, first = seal_of(record), record["header"]["seal"]
    outside.witness.clock = time.time  # The beacon's round has been seen by now.
    again = outside.ask(seal)
    assert (again.beacon_round, again.signature) == (first["beacon"]["round"], first["witness"]["signature"])
    assert await outside.look() == []
    other = "ab" * 32
    for changes in (
        *({name: other} for name in ("root", "commitment", "settings_sha256")),
        *({name: 77} for name in ("count", "round", "number", "epoch")),
        {"stream": "big:1"},
    ):
        assert refused(outside, seal, **changes) == "sealed-twice", changes
    assert await outside.look() == [("sealed-twice", 1)]


async def test_a_pretended_restore_does_not_hide_a_second_try(outside):
    seal = seal_of(await draw(outside))
    outside.ask(seal, epoch=2, commitment="ab" * 32)
    assert refused(outside, seal, number=2, commitment="cd" * 32) == "old-epoch"
    assert await outside.look() == [("old-epoch", 2), ("redrawn", 1)]


async def test_each_forged_record_fails_a_verifier_and_is_reported(outside):
    record, journal = await draw(outside), outside.witness.journal
    for name, (forgery, code) in outside.forgeries(record).items():
        assert await verdict(outside, forgery) == code, name
        outside.published[path_of(record)] = forgery
        assert (code, 1) in await outside.look(), name
        if name not in (
            "chooses its own entropy",
            "passes off another round's signature",
            "moves it to another epoch",
        ):
            assert ("changed", 1) in await outside.look(), name
        for table in ("records", "faults", "cursors", "gaps"):
            journal.run(f"DELETE FROM {table}")


async def test_a_round_redrawn_in_format_1_is_reported_and_fails_where_a_witness_is_required(outside):
    record = await draw(outside)
    forgery = outside.published[path_of(record)] = outside.forged(record, drawn_locally)
    assert await verdict(outside, forgery, require_witness=True) == "not-witnessed"
    assert await outside.look() == [("changed", 1)]


async def test_a_witness_that_names_a_past_round_is_not_believed(outside):
    record = await draw(outside)

    def backdate(header, wagers):
        seal = header["seal"]
        seal["witness"]["signed_at"] = "2100-01-01T00:00:00.000000Z"
        text = seal_of(record).statement_text(
            outside.stand_in.beacon, seal["beacon"]["round"], seal["witness"]["signed_at"]
        )
        seal["witness"]["signature"] = outside.witness.journal.signer.sign(text).hex()

    assert await verdict(outside, outside.forged(record, backdate)) == "early-beacon"


async def test_a_draw_that_is_voided_after_its_seal_is_reported(outside):
    world = outside.world
    await buy(await world.staff("anchor-clerk"))
    await world.set_clock(at("20:00:50"))
    await outside.bring_entropy()
    await hold(world)
    await release(world)
    assert await outside.look() == [("voided-after-seal", 1)]
    assert (outside.status.streams[0].void, outside.status.streams[0].sales_cents) == (6, 0)


async def test_a_hidden_draw_is_reported_until_it_is_published(outside):
    first, second = [await draw(outside, number) for number in (1, 2)]
    listed = await outside.world.caller().get("/streams/holdem/rounds")
    outside.published = {
        path_of(first): None,
        "/streams/holdem/rounds": listed | {"items": listed["items"][1:]},
    }
    assert await outside.look() == [("gap", 1), ("never-published", 1)]
    outside.published = {}
    assert await outside.look() == []
    assert outside.status.streams[0].replayed == 2 == second["header"]["chain"]["number"]


async def test_a_server_that_falls_silent_after_a_seal_is_reported_in_time(outside):
    record = await draw(outside)
    outside.published = dict.fromkeys((path_of(record), "/streams"))
    assert await outside.look() == []
    outside.witness.clock = lambda: time.time() + 31 * 60
    assert await outside.look() == [("never-published", 1)]


async def test_draws_before_the_witness_are_no_fault_and_one_that_goes_round_it_is(outside):
    world, switch = (
        outside.world,
        "INSERT INTO witness_settings (at, is_on, url, public_key, relay_urls, beacon) ",
    )
    switch += "SELECT at, $1, url, public_key, relay_urls, beacon FROM witness_settings LIMIT 1"
    formats = []
    for number, is_on in enumerate((False, True, False), 1):
        await world.owner.execute(switch, is_on)
        formats.append((await draw(outside, number))["header"]["format"])
    assert formats == [1, 2, 1]
    assert await outside.look() == [("not-witnessed", 3)]


async def test_a_pool_that_leaks_between_draws_is_reported(outside):
    _, second = [await draw(outside, number) for number in (1, 2)]
    outside.published[path_of(second)] = outside.forged(
        second, lambda header, _: header["pools_in"].update(jackpot=5)
    )
    assert await outside.look() == [("wrong-pools", 2)]


async def test_what_the_operator_did_not_sign_is_no_evidence_against_it(outside, tmp_path):
    record = await draw(outside)
    record["header"]["status"] = "void"
    (tmp_path / "record").write_bytes(canonical(record))
    assert examining.replay(outside.witness, tmp_path / "record") is None


async def test_a_witness_whose_clock_is_behind_the_beacon_signs_nothing_new(outside):
    seal = seal_of(await draw(outside))
    await outside.look()
    outside.witness.clock = lambda: time.time() - 3600
    assert refused(outside, seal, number=2, commitment="ab" * 32) == "clock-behind"


async def test_the_witness_follows_a_change_of_key(own_key_file, outside):
    store = outside.world.store
    await rotation.rotate(store)
    assert store.keys.ring.present != outside.witness.operator.present
    assert await outside.look() == []
    await draw(outside)
    assert (await outside.look(), outside.status.streams[0].witnessed) == ([], 1)


def in_second_epoch(outside, record, **changes):
    """An unsealed void round with a seed of its own, as a restored system publishes."""
    header = (
        record["header"] | vars(Result()) | {"format": 1, "status": "void", "seal": None, "seed": "07" * 64}
    )
    header |= {"commitment": commitment(b"\7" * 64).hex(), "chain": header["chain"] | {"epoch": 2} | changes}
    return {
        "header": header,
        "wagers": [],
        "signature": outside.world.store.keys.signer.sign(canonical(header)).hex(),
    }


async def test_a_published_draw_that_a_pretended_restore_disowns_is_reported(outside):
    _, second = [await draw(outside, number) for number in (1, 2)]
    assert await outside.look() == []
    listed = {"items": [{"round_id": 2, "stream": "holdem", "epoch": 2, "number": 2}]}
    outside.published = {
        path_of(second): in_second_epoch(outside, second),
        "/streams": listed,
        "/streams/holdem/rounds": listed,
    }
    assert await outside.look() == [("abandoned", 2)]


async def test_a_record_that_cannot_even_be_stored_counts_as_none_and_stops_no_report(outside):
    first, second = [await draw(outside, number) for number in (1, 2)]
    outside.published = {
        path_of(first): in_second_epoch(outside, first, stream="\ud800"),
        path_of(second): None,
    }
    assert {("never-published", 1), ("never-published", 2), ("gap", 1)} <= set(await outside.look())
