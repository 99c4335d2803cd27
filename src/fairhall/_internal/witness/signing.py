"""Sign one seal for a round, ever, and name a round of the beacon that is still to come."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from fairhall._internal.dates import timestamp
from fairhall._internal.proof.beacon import Beacon
from fairhall._internal.proof.keyring import GRACE_SECONDS, Keyring
from fairhall._internal.proof.record import key_id
from fairhall._internal.proof.witnessing import Sealed, SealRequest, Statement, has_signed
from fairhall._internal.refusals import Forbidden, Refusal, Unavailable
from fairhall._internal.witness import MARGIN_SECONDS
from fairhall._internal.witness.journal import Journal, Place

_PARTS = {
    "round": "round id",
    "stream": "stream",
    "epoch": "epoch",
    "number": "number",
    "commitment": "commitment",
    "settings_sha256": "terms",
    "root": "wagers",
    "count": "number of wagers",
}


@dataclass
class Witness:
    journal: Journal
    operator: Keyring
    """It grows as the operator changes keys."""
    beacon: Beacon
    margin_seconds: float = MARGIN_SECONDS
    clock: Callable[[], float] = time.time

    def sign(self, request: SealRequest) -> Statement:
        """The statement is on the disk before anyone sees it. So is the report of a refusal."""
        self._check_sender(request)
        if request.beacon_sha256 != self.beacon.digest:
            raise Refusal(
                "other-beacon", "The server and the witness have different beacons. See --beacon-info."
            )
        with self.journal.writing():
            answer = self._answer(request)
        if isinstance(answer, Refusal):
            raise answer
        return answer

    def _check_sender(self, request: SealRequest) -> None:
        """A stranger's request is no fault of the operator's, so it is refused and not reported."""
        known = self.operator.by_id.get(request.key_id)
        if not (known and has_signed(known.key, request.signature, request.seal.request_text)):
            raise Forbidden("wrong-key", "The seal is not signed by the operator that this witness watches.")
        if known.retired_at_seconds and self.clock() > known.retired_at_seconds + GRACE_SECONDS:
            raise Forbidden("retired-key", "The seal is signed with a key that the operator has replaced.")

    def _answer(self, request: SealRequest) -> Statement | Refusal:
        seal, journal = request.seal, self.journal
        place = Place(seal.stream, seal.epoch, seal.number)
        for earlier in journal.seals_of(place, seal.commitment):
            if earlier.seal == seal:
                return earlier.statement
            changes = differences(earlier.seal, seal)
            sentence = f"{earlier.place} was sent to be sealed again, with a change to its {changes}."
            return self._refuse("sealed-twice", earlier.place, sentence)
        if seal.epoch < (journal.value("SELECT max(epoch) FROM seals WHERE stream = ?", seal.stream) or 0):
            return self._refuse(
                "old-epoch", place, f"{place} was sent to be sealed after a later epoch had begun."
            )
        statement = self._statement(seal)
        if journal.seals("stream = ? AND number = ?", seal.stream, seal.number):
            journal.report(
                "redrawn",
                place,
                f"{place} had been sealed in an earlier epoch. Only a restore explains that.",
            )
        texts = request.model_dump_json(), statement.model_dump_json()
        journal.run(
            """INSERT INTO seals (stream, epoch, number, commitment, request, statement, signed_at, is_published)
               VALUES (?, ?, ?, ?, ?, ?, ?, 0)""",
            *place,
            seal.commitment,
            *texts,
            self.clock(),
        )
        return statement

    def _refuse(self, code: str, place: Place, sentence: str) -> Refusal:
        self.journal.report(code, place, sentence)
        return Refusal(code, sentence)

    def _statement(self, seal: Sealed) -> Statement:
        now = self.clock()
        # A beacon round in a record proves that its time has come, whatever this machine's clock says.
        if now + self.margin_seconds <= (self.journal.value("SELECT max(beacon_due_at) FROM records") or 0):
            raise Unavailable(
                "clock-behind", "The witness's clock is behind the beacon, so it signs nothing."
            )
        number = self.beacon.first_due_from(now + self.margin_seconds)
        signed_at, signer = timestamp(datetime.fromtimestamp(now, UTC)), self.journal.signer
        signature = signer.sign(seal.statement_text(self.beacon, number, signed_at))
        return Statement(
            key_id=key_id(signer.public_key()),
            beacon_round=number,
            signed_at=signed_at,
            signature=signature.hex(),
        )


def differences(first: Sealed, second: Sealed) -> str:
    return " and ".join(
        word for part, word in _PARTS.items() if getattr(first, part) != getattr(second, part)
    )
