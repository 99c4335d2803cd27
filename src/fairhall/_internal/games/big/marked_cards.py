"""Recording marks on a player's cards, and the claims that those marks make (6)."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from fairhall._internal.games.big.commands import delayed_payments
from fairhall._internal.games.big.rules import claims
from fairhall._internal.games.big.stored import HeldCard, Stored
from fairhall._internal.hall import moments
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import PLANNED_APART, BulkWrite, Query, Write, array_text

_MARK = BulkWrite[int, int, str](
    """UPDATE big_cards c SET marked = new.marked::int2[]
       FROM unnest($1::bigint[], $2::int[], $3::text[]) new (round_id, serial, marked)
       WHERE (c.round_id, c.serial) = (new.round_id, new.serial)"""
)
_NOTE = BulkWrite[dict[str, object]](
    """INSERT INTO hall_moments (round_id, call, at, kind, account_id, marks) SELECT * FROM jsonb_to_recordset($1)
       AS (round_id bigint, call int2, at timestamptz, kind text, account_id bigint, marks jsonb)"""
)
_CLAIM = Write[int, int, int, list[int]](
    """INSERT INTO big_claims AS c (round_id, call, serial, marked) VALUES ($1, $2, $3, $4)
       ON CONFLICT (round_id, call, serial) DO UPDATE
       SET marked = ARRAY(SELECT DISTINCT unnest(c.marked || excluded.marked) ORDER BY 1)"""
)


@dataclass(frozen=True)
class Marked:
    call: int
    """The call that the marks counted for."""
    marked: dict[int, list[int]]
    claimed: list[int]


def with_marks(held: list[HeldCard], wanted: Mapping[int, Collection[int]]) -> list[HeldCard]:
    return [
        card._replace(marked=card.marked | set(card.numbers).intersection(wanted[card.serial]))
        for card in held
        if card.serial in wanted
    ]


def record(
    plan: Plan,
    kind: str,
    game: Stored,
    held: list[HeldCard],
    wanted: Mapping[int, Collection[int]],
    *,
    held_then: list[HeldCard] | None = None,
) -> Marked:
    """`held` is all of one account's cards. A delayed mark is judged by `game` and `held_then` as it found them."""
    before, after = {card.serial: card.marked for card in held}, with_marks(held, wanted)
    marked, call = {card.serial: sorted(card.marked) for card in after}, len(game.balls)
    new = {c.serial: sorted(c.marked - before[c.serial]) for c in after if c.marked != before[c.serial]}
    winners = claiming(game, with_marks(held_then, wanted) if held_then else after)
    for serial in new:
        plan.write(_MARK(game.id, serial, array_text(marked[serial])))
    if new or winners:
        moment = {
            "round_id": game.id,
            "call": call,
            "at": plan.now,
            "kind": kind,
            "account_id": held[0].account_id,
        }
        plan.write(_NOTE({**moment, "marks": new}))
    is_recorded = game.header is not None  # Its signed record can take no more claims.
    for card in winners:
        if is_recorded:
            delayed_payments.add(plan, game.id, call, card)
        else:
            plan.write(_CLAIM(game.id, call, card.serial, sorted(card.marked)))
    if winners and not is_recorded:
        moments.tell(plan, game, "claim")
    return Marked(call, marked, [card.serial for card in winners])


def claiming(game: Stored, cards: list[HeldCard]) -> list[HeldCard]:
    """Those that cover an open pattern."""
    return [
        card
        for card in cards
        if any(claims.covers(pattern, card.numbers, card.marked) for pattern in game.open_patterns)
    ]


class _LaterMark(NamedTuple):
    account_id: int
    serial: int
    number: int


_LATER_MARKS = Query[_LaterMark, list[int], list[int], list[int]](
    f"""SELECT account AS account_id, key::int AS serial, number::int
       FROM unnest($1::bigint[], $2::bigint[], $3::int[]) asked (game, account, during), LATERAL (
           SELECT key, number FROM hall_moments, jsonb_each(marks), jsonb_array_elements_text(value) number
           WHERE round_id = game AND account_id = account AND call > during AND jsonb_typeof(marks) = 'object'
           {PLANNED_APART}
       ) later"""
)


async def cards_on_arrival(
    db: Reader, games: Mapping[int, Stored], cards: Mapping[int, list[HeldCard]]
) -> dict[int, list[HeldCard]]:
    """By account, without the marks of later calls. Those came late, and must not complete an earlier claim."""
    if not games:
        return {}
    later: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
    ids, calls = [game.id for game in games.values()], [len(game.balls) for game in games.values()]
    for account_id, serial, number in await db.all(_LATER_MARKS(ids, list(games), calls)):
        later[account_id, serial].add(number)
    return {
        one: [card._replace(marked=card.marked - later[one, card.serial]) for card in cards[one]]
        for one in games
    }
