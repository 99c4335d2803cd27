"""New percentages for the split of a hall's net. They take two administrators."""

from collections import Counter
from datetime import date, timedelta

from fairhall._internal.money import percent
from fairhall._internal.office.books import invoices, splits
from fairhall._internal.office.books.splits import SHARES, WHOLE, SplitShare, SplitVersion
from fairhall._internal.office.changes.drafts import Approved, Draft, Effect
from fairhall._internal.refusals import Malformed, Refusal
from fairhall._internal.store.pipeline import Loader, Plan, Step
from fairhall._internal.venues import venues


async def draft_split(
    tx: Loader, venue_id: int, first_day: date | None, shares: list[SplitShare]
) -> Step[Draft]:
    """With no first day, it is the day after the one that is open."""
    venue, versions = await venues.get(tx, venue_id), await splits.versions(tx, venue_id)
    first_day = first_day or await venue.open_day(tx, tx.now) + timedelta(days=1)
    last_invoice = await invoices.last_of(tx, venue_id)

    def draw_up(plan: Plan) -> Draft:
        if venue.kind != "hall":
            raise Malformed("wrong-venue", "Only a hall's net is split.")
        _check(shares)
        _require_unbilled(last_invoice, first_day)
        old, new = _in_words(versions[0].shares if versions else []), _in_words(shares)
        effects = [Effect(who, old.get(who), new.get(who)) for who in old | new]
        effects.append(Effect("From", str(versions[0].first_day) if versions else None, str(first_day)))
        change = {
            "venue_id": venue_id,
            "version": len(versions) + 1,
            "first_day": str(first_day),
            "shares": SHARES.dump_python(shares),
        }
        return Draft(
            kind="split",
            title=f"The split of the net of {venue.name}",
            venue_id=None,
            effects=effects,
            new=change,
        )

    return draw_up


async def apply_split(tx: Loader, change: Approved) -> Step[None]:
    asked, venue_id = change.new, change.new["venue_id"]
    new = SplitVersion(
        asked["version"], date.fromisoformat(asked["first_day"]), SHARES.validate_python(asked["shares"])
    )
    versions, last_invoice = await splits.versions(tx, venue_id), await invoices.last_of(tx, venue_id)

    def decide(plan: Plan) -> None:
        if len(versions) + 1 != new.version:
            raise Refusal(
                "overtaken", "Another split has been set since this one was drawn up. Propose it afresh."
            )
        _require_unbilled(last_invoice, new.first_day)
        splits.add(plan, venue_id, new)

    return decide


def _check(shares: list[SplitShare]) -> None:
    if (total := sum(share.rate for share in shares)) != WHOLE:
        raise Malformed("rates", f"The shares add up to {percent(total, WHOLE)}, and must make 100%.")
    times = Counter(
        (share.party, share.name.casefold() if share.party == "charity" else "") for share in shares
    )
    if max(times.values()) > 1:
        raise Malformed("shares", "The operator, the hall and each charity can have only one share.")


def _require_unbilled(last: invoices.IssuedInvoice | None, first_day: date) -> None:
    if last and first_day <= last.last_day:
        raise Refusal(
            "already-invoiced",
            f"The days up to {last.last_day} have been invoiced. Choose a later first day.",
        )


def _in_words(shares: list[SplitShare]) -> dict[str, str]:
    return {f"{share.name} ({share.party})": percent(share.rate, WHOLE) for share in shares}
