"""The one gate that every stake passes."""

from fairhall.accounts.accounts import Locked
from fairhall.ledger import chart
from fairhall.ledger.posting import Origin, Transaction, post
from fairhall.money import Cents, dollars
from fairhall.refusals import Refusal
from fairhall.store.database import Tx
from fairhall.venues import offers


async def take_stake(
    tx: Tx, account: Locked, origin: Origin, game: str, round_id: int, stake: Cents
) -> Cents:
    """Returns the balance that is left."""
    await offers.require_open(tx, game, account.venue, account.at)
    if stake > account.balance_cents:
        raise Refusal(
            "not-enough", f"This costs {dollars(stake)}, and the balance is {dollars(account.balance_cents)}."
        )
    await post(
        tx, Transaction("stake", origin, {account.ledger: -stake, chart.stakes(game): stake}, game, round_id)
    )
    return Cents(account.balance_cents - stake)
