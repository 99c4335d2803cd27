"""Cards, pools, the Jackpot Pool and its claims against the ledger. The audit of records replays each game itself."""

from typing import NamedTuple

from fairhall._internal.games.big import books, halls, stored
from fairhall._internal.games.big import proof as derivation
from fairhall._internal.games.big.rules import claims, prizes
from fairhall._internal.games.big.rules.prizes import HALL_POOLS
from fairhall._internal.games.big.stored import RULEBOOK, Stored
from fairhall._internal.proof.record import Header
from fairhall._internal.rounds import postings
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.findings import Checks, Findings
from fairhall._internal.store.sql import Query

_CHECKS = Checks(
    {
        "rounds id={id}: it has no row in big_games, or its state there is not its own.": """
        SELECT id FROM rounds LEFT JOIN big_games ON round_id = id
        WHERE game = 'big' AND (state IS NULL OR state <> CASE
            WHEN ended_at IS NOT NULL THEN header::jsonb ->> 'status'
            WHEN sealed_at IS NOT NULL THEN 'playing' ELSE 'selling' END) ORDER BY 1""",
        "big_games round_id={round_id}: {account} has paid {paid} cents for cards that cost {cost}.": """
        SELECT round_id, account, coalesce(paid, 0) AS paid, coalesce(cost, 0) AS cost FROM (
            SELECT t.round_id, account, -sum(amount_cents) AS paid
            FROM ledger_transactions t JOIN ledger_entries ON transaction_id = t.id
            WHERE t.game = 'big' AND t.kind IN ('stake', 'refund') AND account <> 'big:stakes' GROUP BY 1, 2
        ) posted FULL JOIN (
            SELECT round_id, 'player:' || account_id AS account, sum((v.rules ->> 'price_cents')::int) AS cost
            FROM big_cards JOIN big_games USING (round_id) JOIN rounds r ON r.id = round_id
            JOIN rule_versions v ON (v.game, v.version) = (r.game, r.rule_version) WHERE state <> 'void' GROUP BY 1, 2
        ) held USING (round_id, account)
        WHERE coalesce(paid, 0) <> coalesce(cost, 0) ORDER BY 1, 2""",
        "big_jackpot_pool: it holds {cents} cents, and the ledger {posted}.": """
        SELECT * FROM big_jackpot_pool,
            (SELECT coalesce(sum(amount_cents), 0) AS posted FROM ledger_entries WHERE account = 'big:jackpot') ledger
        WHERE cents <> posted""",
        "rounds id={id}: its record starts from a Jackpot Pool of {recorded} cents, where the ledger had {posted}.": """
        SELECT id, recorded, posted FROM (
            SELECT round_id AS id, sum(moved) OVER (ORDER BY first) - moved AS posted FROM (
                SELECT t.round_id, min(t.id) AS first, sum(amount_cents) AS moved
                FROM ledger_transactions t JOIN ledger_entries ON transaction_id = t.id
                WHERE account = 'big:jackpot' GROUP BY 1
            ) games
        ) running JOIN rounds USING (id),
        LATERAL (SELECT (header::jsonb #>> '{pools_in,jackpot}')::bigint AS recorded) h
        WHERE recorded IS DISTINCT FROM posted ORDER BY 1""",
    }
)


_HALLS = Query[int]("SELECT venue_id FROM big_halls ORDER BY 1")
_GAMES = Query[int, int]("SELECT round_id FROM big_games WHERE hall_id = $1 ORDER BY 1")


async def check(tx: Tx, store: Store) -> Findings:
    async for finding in _CHECKS(tx, store):
        yield finding
    for hall_id in await tx.all(_HALLS()):
        carried = dict.fromkeys(HALL_POOLS, 0)
        async for round_id in tx.stream(_GAMES(hall_id)):
            name = f"big_games round_id={round_id}"
            try:
                async for finding in _check_game(
                    tx, await stored.load(tx, store, hall_id, round_id), carried, name
                ):
                    yield finding
            except postings.UNREADABLE:
                yield f"{name}: its seed, cards or claims cannot be read."
        if carried != (await halls.get(tx, hall_id)).carried:
            yield f"big_halls venue_id={hall_id}: its pools are not the {carried} that its games left."


class _Jackpot(NamedTuple):
    serial: int
    prize_cents: int
    expired: bool
    paid: bool


_JACKPOTS = Query[_Jackpot, int](
    """SELECT serial, prize_cents, state = 'expired' OR expired_at IS NOT NULL AS expired, state = 'paid' AS paid
       FROM big_jackpots WHERE round_id = $1"""
)


async def _check_game(tx: Tx, game: Stored, carried: dict[str, int], name: str) -> Findings:
    """It moves `carried` on past this game."""
    held, seal = await stored.cards(tx, game.id), game.round.seal
    cards = {card.serial: card.numbers for card in held}
    if any(numbers != derivation.deal_card(game.round.seed, serial) for serial, numbers in cards.items()):
        yield f"{name}: its cards are not the ones that its seed deals."
    if game.balls != (derivation.draw_balls(*game.round.draw_inputs) if seal else [])[: len(game.balls)]:
        yield f"{name}: its balls are not the ones that its seed draws."
    due: dict[str, dict[str, int]] = {}
    claimable: dict[int, int] = {}
    if game.state == "finished" and game.header:
        header, (claimed, _) = Header.model_validate_json(game.header), await stored.claimed(tx, game)
        wins = claims.decide(game.terms, cards, game.balls, claimed).wins
        settled = prizes.settle(
            game.terms, wins, header.pools_in | carried, len(held) * game.terms.price_cents
        )
        ours = derivation.result(game.balls, claimed, settled)
        signed = header.claims, header.prizes, header.pools_in, header.settings
        if signed != (ours.claims, ours.prizes, ours.pools_in, RULEBOOK.encode(game.sold_under)):
            yield f"{name}: its terms, claims or pools are not the ones in its signed record."
        carried |= {pool: header.pools_out[pool] for pool in HALL_POOLS}
        owners = {card.serial: card.account_id for card in held}
        due = postings.named(game.round, books.settlement_entries(game.terms, settled, owners))
        claimable = {
            prize.win.card: prize.cents for prize in settled.prizes if books.is_claim(game.terms, prize)
        }
    rows = await tx.all(_JACKPOTS(game.id))
    if {serial: cents for serial, cents, *_ in rows} != claimable:
        yield f"big_jackpots round_id={game.id}: its claims are not the Jackpots that were won, which are {claimable}."
    for serial, cents, expired, paid in rows:
        if expired:
            due[books.once(game.id, f"{serial}:expiry")] = {books.CLAIMS: -cents, books.EXPIRED: cents}
        if paid:
            source = books.EXPIRED if expired else books.CLAIMS
            due[books.once(game.id, f"{serial}:jackpot-claim")] = {source: -cents, postings.CASH: cents}
    for finding in await postings.compare(tx, game.id, due, name, skipping=("stake", "refund")):
        yield finding
