"""What happened, one thing to a row: large payments, and the trail."""

from datetime import date, datetime, timedelta

from fairhall._internal.accounts.identities import Identity
from fairhall._internal.games import GAMES
from fairhall._internal.ledger.totals import Scope
from fairhall._internal.office import chain, claims
from fairhall._internal.office.reports.tables import Report, Rows, cents, count, text
from fairhall._internal.office.wording import Names
from fairhall._internal.store.database import Row, Store, Tx
from fairhall._internal.venues import venues
from fairhall._internal.venues.tills import HOUSEKEEPING
from fairhall._internal.venues.venues import OPERATOR, Venue


async def _large_payments(tx: Tx, store: Store, scope: Scope) -> Rows:
    names = Names(tx)
    async for row in tx.cursor(
        """SELECT t.*, e.account, e.amount_cents, v AS venue, p.control_digest, p.identity_box,
                  o.subject, o.identity_box AS shown_box, coalesce(p.decided_by, o.second_staff_id) AS decided_by,
                  (SELECT substr(account, 8) FROM ledger_entries WHERE transaction_id = t.id AND line IS NOT NULL)
                      AS player
           FROM ledger_transactions t CROSS JOIN LATERAL (
               SELECT * FROM ledger_entries WHERE transaction_id = t.id AND amount_cents >= $4
               AND (starts_with(account, 'till:') OR line IS NOT NULL) OFFSET 0
           ) e LEFT JOIN venues v ON v.id = t.venue_id LEFT JOIN prize_claims p ON p.transaction_id = t.id
           LEFT JOIN overrides o ON o.transaction_id = t.id
           WHERE t.business_day BETWEEN $1 AND $2 AND ($3::bigint IS NULL OR t.venue_id = $3) AND t.kind <> ALL ($5)
           ORDER BY t.id""",
        scope.first,
        scope.last,
        scope.venue_id,
        store.settings.large_payment_cents,
        [*HOUSEKEEPING, "deposit", "reversal", "stake", "raise", "refund", "split"],
    ):
        in_cash = row["account"].startswith("till:")
        claimant = None
        if row["identity_box"]:
            claimant = claims.claimant(store, row["control_digest"], row["identity_box"]).name
        elif row["shown_box"]:
            claimant = Identity.unboxed(store.keys, row["subject"], row["shown_box"]).name
        yield (
            *_when_and_where(row),
            row["id"],
            f"{GAMES[row['game']].title} {row['kind']}, round {row['round_id']}"
            if row["game"]
            else row["kind"].capitalize(),
            claimant or (await names.of(f"account:{row['player']}") if row["player"] else "The bearer"),
            row["amount_cents"] if in_cash else 0,
            0 if in_cash else row["amount_cents"],
            await names.of(row["actor"]),
            row["decided_by"] and await names.of(f"staff:{row['decided_by']}"),
        )


async def _events(tx: Tx, store: Store, scope: Scope) -> Rows:
    names, clock_of = Names(tx), await venues.get(tx, scope.venue_id) if scope.venue_id else OPERATOR
    async for row in tx.cursor(
        """SELECT t.*, v AS venue FROM trail t LEFT JOIN venues v ON v.id = venue_id
           WHERE at >= $1 AND at < $2 AND ($3::bigint IS NULL OR venue_id = $3) ORDER BY at, t.id""",
        await _end_of(tx, clock_of, scope.first - timedelta(days=1)),
        await _end_of(tx, clock_of, scope.last),
        scope.venue_id,
    ):
        second = row["details"].get("second")
        who = await names.of(row["actor"]), second and await names.of(second)
        yield *_when_and_where(row), row["kind"], *who, await names.details(row["details"])


async def _end_of(tx: Tx, venue: Venue, day: date) -> datetime:
    """What happens after an early close belongs to the next day, as its money does."""
    ended: datetime = await tx.fetchval(
        """SELECT least($3, min(t.at) + interval '1 microsecond') FROM closed_days c
           JOIN trail t ON t.at >= c.at AND t.at < c.at + interval '1 hour' AND t.kind = $4 AND t.venue_id = $1
           WHERE c.venue_id = $1 AND business_day = $2""",
        venue.id,
        day,
        venue.day_starts(day + timedelta(days=1)),
        chain.DAY_CLOSED,
    )
    return ended


def _when_and_where(row: Row) -> tuple[str, str | None]:
    venue = Venue(**row["venue"]) if row["venue"] else None
    return f"{(venue or OPERATOR).local(row['at']):%Y-%m-%d %H:%M:%S}", venue.name if venue else None


LARGE_PAYMENTS = Report(
    "Large payments",
    (
        "Each payment in cash, or credit to an account, "
        "that reaches this installation's limit for a large one. Times are the venue's."
    ),
    (
        text("time"),
        text("venue"),
        count("transaction"),
        text("what"),
        text("to"),
        cents("cash"),
        cents("credited"),
        text("by"),
        text("approved_by"),
    ),
    _large_payments,
)
EVENTS = Report(
    "Events",
    "The audit trail. Times are the venue's.",
    (
        text("time"),
        text("venue"),
        text("event"),
        text("who"),
        text("second", "Second person"),
        text("details"),
    ),
    _events,
)
