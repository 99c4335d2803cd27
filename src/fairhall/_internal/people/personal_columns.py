"""Columns that hold a person's details, encrypted. An erased one is empty. The ledger and the trail hold none."""

from datetime import datetime
from typing import NamedTuple

from fairhall._internal.store.sql import Query, Write


class PersonalColumn:
    """The arguments are SQL. `over_at` is when a row's business ended, and `also` sets what else is derived from it."""

    def __init__(self, table: str, column: str, *, over_at: str, key: str = "id", also: str = "") -> None:
        self.table = table
        self.due = Query[int, datetime, int](
            f"SELECT {key} FROM {table} WHERE {column} <> '' AND {over_at} < $1 LIMIT $2"
        )
        self.erase = Write[list[int]](
            f"UPDATE {table} SET {column} = ''{also and ', '}{also} WHERE {key} = ANY ($1)"
        )


class StoredId(NamedTuple):
    at: datetime
    subject: str
    identity_box: bytes


class IdColumn(PersonalColumn):
    """A column `identity_box`. `subject` is what its ID was encrypted for, and `born` any digest that finds it."""

    def __init__(
        self,
        occasion: str,
        table: str,
        subject: str,
        *,
        at: str,
        over_at: str,
        key: str = "id",
        also: str = "",
        born: str = "NULL",
        where: str = "true",
    ) -> None:
        super().__init__(table, "identity_box", over_at=over_at, key=key, also=also)
        self.occasion = occasion
        self.candidates = Query[StoredId, bytes](
            f"""SELECT {at} AS at, {subject} AS subject, identity_box FROM {table}
                WHERE identity_box <> '' AND {where} AND ({born} IS NULL OR {born} = $1::bytea) ORDER BY {key}"""
        )


OVERRIDES = IdColumn("An act by two staff", "overrides", "subject", at="at", over_at="at")
CLAIMS = IdColumn(
    "A prize claim",
    "prize_claims",
    "'payout ' || encode(control_digest, 'hex')",
    at="lodged_at",
    over_at="coalesce(paid_at, CASE state WHEN 'declined' THEN lodged_at END)",
)
CASH = IdColumn(
    "Cash at a counter",
    "cash_moves",
    "'cash ' || transaction_id",
    at="at",
    over_at="at",
    key="transaction_id",
    also="born_digest = NULL, number_digest = NULL",
    born="born_digest",
    where="is_id_shown",
)
SHARED = (
    OVERRIDES,
    CLAIMS,
    CASH,
    PersonalColumn(
        "exclusions", "person_box", over_at="least(ends_at, lifted_at)", also="born_digest = NULL"
    ),
    PersonalColumn("name_doubts", "question_box", over_at="at", also="digest = NULL"),
)
