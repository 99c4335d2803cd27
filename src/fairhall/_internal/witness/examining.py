"""Replay a published record, compare it with the seal that was signed for it, and add it to the totals."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fairhall._internal.proof import derivations, folders, verifier
from fairhall._internal.proof.record import NO_ENTROPY, Header, Json, Signed, canonical, key_id, seconds
from fairhall._internal.proof.runs import Runs
from fairhall._internal.proof.witnessing import Witnesses, sealed_in
from fairhall._internal.refusals import Refusal
from fairhall._internal.witness.journal import AT, Journal, Place, SignedSeal
from fairhall._internal.witness.signing import Witness, differences

_SWITCH_SECONDS = 60
"""Rounds that were sealed this soon after the witness's first may have been sealed before the operator's switch."""


# Either this record or the one that it displaces may have been read first.
_ABANDONED = """SELECT stream, epoch, number FROM records
    WHERE stream = ?1 AND status = 'finished' AND number >= ?3 AND (
        epoch < ?2 OR ((epoch, number) = (?2, ?3) AND EXISTS (
            SELECT 1 FROM records WHERE stream = ?1 AND epoch > ?2 AND number <= ?3
        ))
    )"""


@dataclass(frozen=True)
class Replayed:
    signed: Signed
    fault: Refusal | None
    sales_cents: int = 0
    beacon_due_at: int | None = None
    """Only if the beacon's signature was checked."""


def replay(witness: Witness, file: Path) -> Replayed | None:
    """None unless the operator signed it, since anything else is no evidence. It may run in a thread."""
    own, operator = witness.journal.signer.public_key(), witness.operator

    def whole(signed: Signed, wagers: Iterable[Json]) -> Replayed:
        seal, sales_cents = signed.header.seal, 0

        def summed() -> Iterator[Json]:
            nonlocal sales_cents
            for wager in wagers:
                sales_cents += stake if isinstance(stake := wager.get("stake_cents"), int) else 0
                yield wager

        # The rounds of a witness that came before this one are replayed without the check of their entropy.
        is_anothers = seal and seal.witness and seal.witness.key_id != key_id(own)
        verifier.verify_streamed(
            signed, summed(), operator, None if is_anothers else Witnesses((own,), (witness.beacon,))
        )
        due_at = (
            witness.beacon.due_at(seal.beacon.round) if seal and seal.beacon and not is_anothers else None
        )
        return Replayed(signed, None, sales_cents, due_at)

    with folders.opened(file) as text:
        try:
            return folders.with_record(text, operator, whole)
        except Refusal as fault:
            with suppress(Refusal, ValueError):
                signed = folders.with_record(text, operator, lambda signed, _: signed)
                verifier.check_signature(signed, operator)
                return Replayed(signed, fault)
    return None


def note(journal: Journal, replayed: Replayed) -> None:
    header = replayed.signed.header
    if (chain := header.chain) is None:
        return
    place, text = Place(chain.stream, chain.epoch, chain.number), canonical(header.model_dump()).decode()
    with journal.writing():
        seals = journal.seals_of(place, header.commitment)
        for signed in seals:
            _compare(journal, signed, header)
        if known := journal.value(f"SELECT header FROM records WHERE {AT}", *place):
            if known != text:
                journal.report("fork", place, f"{place} has two different records, both signed.")
            return
        journal.run(
            """INSERT INTO records (stream, epoch, number, status, is_valid, beacon_due_at, header, signature)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
            *(
                *place,
                header.status,
                not replayed.fault,
                replayed.beacon_due_at,
                text,
                replayed.signed.signature,
            ),
        )
        if not seals and _needed_a_seal(journal, place, header):
            journal.report("not-witnessed", place, f"{place} was drawn without this witness.")
        for lost in journal.run(_ABANDONED, *place):
            lost = Place(*lost)
            journal.report(
                "abandoned", lost, f"{lost} was drawn and published, and a later epoch went on without it."
            )
        if fault := replayed.fault:
            journal.report(fault.code, place, f"{place} does not replay. {fault.sentence}")
        else:
            check_links(journal, place)
            _add_up(journal, place, replayed)


def _compare(journal: Journal, signed: SignedSeal, header: Header) -> None:
    place, seal = signed.place, header.seal
    journal.run(f"UPDATE seals SET is_published = 1 WHERE {AT}", *place)
    journal.withdraw("never-published", place)
    if header.status == "void":
        journal.report("voided-after-seal", place, f"{place} was voided after its seal.")
        return
    try:
        published = sealed_in(header)
    except ValueError:
        published = None
    if published != signed.seal:
        what = differences(signed.seal, published) if published else "seal"
        journal.report("changed", place, f"{place} was published with a change to its {what}.")
    elif (used := seal and seal.beacon and seal.beacon.round) != (named := signed.statement.beacon_round):
        source = f"beacon round {used}" if used else "other entropy"
        journal.report(
            "changed", place, f"{place} was drawn from {source}, and the witness named beacon round {named}."
        )
    elif not (seal and seal.witness and seal.witness.signature == signed.statement.signature):
        journal.report(
            "changed", place, f"{place} was published with a statement that is not this witness's."
        )


def _needed_a_seal(journal: Journal, place: Place, header: Header) -> bool:
    """What was drawn before the operator took up this witness is no fault."""
    if header.seal is None or (
        header.status == "void" and header.format > 1 and header.seal.entropy == NO_ENTROPY
    ):
        return False
    if journal.run("SELECT 1 FROM seals WHERE stream = ? AND (epoch, number) < (?, ?) LIMIT 1", *place):
        return True
    first = journal.value("SELECT signed_at FROM seals ORDER BY rowid LIMIT 1")
    try:
        return first is not None and seconds(header.seal.sealed_at) > first + _SWITCH_SECONDS
    except ValueError:
        return True


def check_links(journal: Journal, place: Place, *, begins_epoch: bool = False) -> None:
    """From the finished round before it to the one after, since pools pass through those that are void.

    Only the first round of an epoch follows one of an earlier epoch, and only the follower can tell which that is.
    """
    finished = "FROM records WHERE stream = ?1 AND status = 'finished' AND is_valid"
    runs = Runs()
    for (text,) in journal.run(
        f"""SELECT header FROM records WHERE stream = ?1 AND is_valid AND number BETWEEN
                coalesce((SELECT number {finished} AND number < ?2 ORDER BY number DESC LIMIT 1), 1)
                AND coalesce((SELECT number {finished} AND number > ?2 ORDER BY number LIMIT 1), ?2 + 1)""",
        place.stream,
        place.number,
    ):
        runs.add(Header.model_validate_json(text))
    for fault in runs.faults():
        at = Place(place.stream, *fault.place)
        is_sure = journal.has_record(at._replace(number=at.number - 1)) or (begins_epoch and at == place)
        # The follower reports gaps, and withdraws them when they are filled.
        if fault.code != "gap" and (is_sure or fault.code != "wrong-chain"):
            journal.report(fault.code, at, fault.sentence)


def _add_up(journal: Journal, place: Place, replayed: Replayed) -> None:
    header = replayed.signed.header
    is_void = header.status == "void"
    journal.run(
        """INSERT INTO totals (stream, day, replayed, witnessed, void, sales_cents, prizes_cents)
           VALUES (?1, ?2, 1, ?3, ?4, ?5, ?6) ON CONFLICT (stream, day) DO UPDATE SET
               replayed = replayed + 1, witnessed = witnessed + ?3, void = void + ?4,
               sales_cents = sales_cents + ?5, prizes_cents = prizes_cents + ?6""",
        *(place.stream, header.ended_at[:10], replayed.beacon_due_at is not None, is_void),
        *(0 if is_void else replayed.sales_cents, derivations.named(header.game).prizes_cents(header)),
    )
