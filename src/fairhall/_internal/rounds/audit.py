"""Every round against its signed record, and that against the seed."""

from collections.abc import Mapping

from fairhall._internal.draws.merkle import BRANCH_LEAVES, Tree, root_of
from fairhall._internal.proof.record import canonical, commitment
from fairhall._internal.proof.verifier import verify_streamed
from fairhall._internal.refusals import Refusal
from fairhall._internal.rounds import postings, records, steps
from fairhall._internal.rounds.game import Game
from fairhall._internal.rounds.steps import RoundRow, chain, timestamp
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.findings import Checks, Findings
from fairhall._internal.store.sql import Query

_CHECKS = Checks(
    {
        "ledger_transactions id={id}: it names round {round_id} of {game}, and there is none.": """
        SELECT id, round_id, game FROM ledger_transactions t
        WHERE (game IS NOT NULL OR round_id IS NOT NULL)
          AND NOT EXISTS (SELECT FROM rounds r WHERE r.id = t.round_id AND r.game = t.game) ORDER BY 1""",
    }
)


_EVERY_ROUND = Query[RoundRow]("SELECT * FROM rounds ORDER BY id")


async def check(tx: Tx, store: Store, games: Mapping[str, Game]) -> Findings:
    async for finding in _CHECKS(tx, store):
        yield finding
    async for row in tx.stream(_EVERY_ROUND()):
        try:
            await _check_round(tx, store, games[row.game], row)
        except Refusal as refusal:
            yield f"rounds id={row.id}: {refusal.sentence}"
        except postings.UNREADABLE:
            yield f"rounds id={row.id}: its seed, record or game cannot be read."


async def _check_round(tx: Tx, store: Store, game: Game, row: RoundRow) -> None:
    round_ = row.opened(store.keys)
    if commitment(round_.seed) != round_.commitment:
        raise Refusal("wrong-seed", "Its seed is not the one that was committed to.")
    if round_.ended_at is None:
        if seal := round_.seal:
            # One more than was sealed is asked for, to find a wager that was added afterwards.
            sealed = await game.wagers(tx, store, round_.id, range(seal.count + 1))
            if Tree(map(canonical, sealed)).root.hex() != seal.root:
                raise Refusal("wrong-seal", "The wagers are not the ones that were sealed.")
        return
    record, wagers = await records.read(tx, store, game, row)
    verify_streamed(record, wagers, store.keys.public_key)
    if (row.wager_count or 0) > BRANCH_LEAVES and root_of(records.branches(row)) != row.root:
        raise Refusal("wrong-seal", "Its branches do not make its root.")
    header = record.header
    signed = header.round, header.game, header.seed, header.seal, header.opened_at, header.ended_at
    stored = (
        round_.id,
        game.name,
        round_.seed.hex(),
        round_.seal,
        *map(timestamp, (round_.opened_at, round_.ended_at)),
    )
    if signed != stored:
        raise Refusal("wrong-round", "The row differs from its signed record.")
    if header.chain != (round_.place and chain(round_.place, await steps.previous_header(tx, round_.place))):
        raise Refusal("wrong-chain", "Its record does not follow the record of the round before it.")
