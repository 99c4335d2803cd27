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
    """A column `identity_box`. `subject` is what its ID was encrypted for. Digests, if it has them, find a row."""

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
        has_digests: bool = False,
        where: str = "true",
    ) -> None:
        super().__init__(table, "identity_box", over_at=over_at, key=key, also=also)
        self.occasion = occasion
        born, number = ("born_digest", "number_digest") if has_digests else ("$1::bytea", "$2::bytea")
        self.candidates = Query[StoredId, bytes | None, bytes | None](
            f"""SELECT {at} AS at, {subject} AS subject, identity_box FROM {table}
                WHERE identity_box <> '' AND {where} AND ({born} = $1 OR {number} = $2) ORDER BY {key}"""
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
    has_digests=True,
    where="is_id_shown",
)
# A hall account is seldom closed, so one that is empty and unused counts as over. An exclusion needs the ID to its end.
ACCOUNT_IDS = IdColumn(
    "Kept with an account",
    "shown_ids",
    "'shown for ' || account_id",
    at="at",
    over_at="""(
        SELECT greatest(shown_ids.at, closed_at, excluded_until, listed_until, (
            SELECT t.at FROM ledger_entries e JOIN ledger_transactions t ON t.id = transaction_id
            WHERE e.account = 'player:' || a.id AND line IS NOT NULL ORDER BY line DESC LIMIT 1
        )) FROM accounts a WHERE a.id = account_id AND (closed_at IS NOT NULL OR (
            a.kind <> 'web' AND NOT EXISTS (
                SELECT FROM ledger_balances WHERE account = 'player:' || a.id AND balance_cents > 0
            )
        ) OR EXISTS (SELECT FROM web_players w WHERE w.account_id = a.id AND holder_box = ''))
    )""",
    also="digest = NULL, born_digest = NULL, number_digest = NULL, letters = NULL, words = NULL",
    has_digests=True,
)
SHARED = (
    OVERRIDES,
    CLAIMS,
    CASH,
    ACCOUNT_IDS,
    PersonalColumn(
        "exclusions",
        "person_box",
        over_at="least(ends_at, lifted_at)",
        also="born_digest = NULL, number_digest = NULL, letters = NULL, words = NULL, prefixes = NULL",
    ),
    PersonalColumn("name_doubts", "question_box", over_at="at", also="digest = NULL"),
)
