"""What the reserve owed on BIG claims that their game was settled without, by the rules in docs/games/big.md."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

_POOLS = ("part1", "part2", "consolation")


class DelayedClaim(NamedTuple):
    payment: int
    call: int
    serial: int
    marked: Sequence[int]


def credited(record: Any, claims: Sequence[DelayedClaim], owners: Mapping[int, str]) -> Counter[str]:
    """The cents for each account. A Jackpot above the limit is claimed on paper, so it is not among them."""
    header, cents = record["header"], Counter[str]()
    known = [DelayedClaim(0, one["call"], one["card"], one["marked"]) for one in header["claims"]]
    had = Counter[tuple[str, str]]()
    for prize in header["prizes"]:
        had[owners.get(prize["serial"], ""), prize["prize"]] += prize["prize_cents"]
    for payment in sorted({claim.payment for claim in claims}):
        known += [claim for claim in claims if claim.payment == payment]
        due, on_paper = Counter[tuple[str, str]](), set()
        for name, serial, amount in _prizes(record, known):
            due[owners.get(serial, ""), name] += amount
            if name == "jackpot" and amount > header["settings"]["credited_up_to_cents"]:
                on_paper.add((owners.get(serial, ""), name))
        for (account, name), amount in (due - had).items():
            cents[account] += 0 if (account, name) in on_paper else amount
        had |= due
    return cents


def _prizes(record: Any, claims: Sequence[DelayedClaim]) -> Iterable[tuple[str, int, int]]:
    """Each prize's name, card and cents, had the game been settled with these claims."""
    header, cards = record["header"], {wager["serial"]: wager["cards"] for wager in record["wagers"]}
    terms, balls = header["settings"], header["outcome"]["balls"]
    sales = len(cards) * terms["price_cents"]
    extras = {one["kind"]: one for one in terms["extras"] if sales >= one["least_sales_cents"]}
    worth = {pool: header["pools_in"][pool] + sales * terms[f"{pool}_rate"] // 10_000 for pool in _POOLS}
    worth |= {kind: extra["prize_cents"] for kind, extra in extras.items()}
    unwon = {pool: terms[pool] for pool in _POOLS} | {kind: one["pattern"] for kind, one in extras.items()}
    for call in sorted({claim.call for claim in claims}):
        squares: dict[int, set[int]] = {}
        for claim in (claim for claim in claims if claim.call == call):
            squares.setdefault(claim.serial, set()).update(map(cards[claim.serial].index, claim.marked))
        jackpots = {
            serial: amount
            for serial in squares
            if len(squares[serial]) == len(cards[serial])
            and (amount := _jackpot(terms["levels"], 1 + max(map(balls.index, cards[serial])), call))
        }
        yield from (("jackpot", serial, amount) for serial, amount in jackpots.items())
        for name, pattern in list(unwon.items()):
            winners = [s for s in squares if any(map(squares[s].issuperset, pattern["placements"]))]
            if name == "consolation" and call <= terms["levels"][-1]["within_calls"]:
                winners = list(jackpots) or [s for s in winners if len(pattern["placements"][0]) == 9]
            if winners and call <= (extras.get(name, {}).get("within_calls") or call):
                del unwon[name]
                yield from ((name, serial, worth[name] // len(winners)) for serial in winners)
        if "consolation" not in unwon:
            return


def _jackpot(levels: Sequence[Mapping[str, int]], full_on: int, claimed_on: int) -> int:
    """A late card loses the level that it earned, and takes the best lower one that is still open."""
    earned = [level for level in levels if full_on <= level["within_calls"]]
    left = earned if claimed_on == full_on else earned[1:]
    return next((level["prize_cents"] for level in left if claimed_on <= level["within_calls"]), 0)
