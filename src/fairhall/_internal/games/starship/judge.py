"""One line of `fairhall judge`."""

from pydantic import BaseModel, ConfigDict

from fairhall._internal.games.starship.rules.game import check_possible, outcome
from fairhall._internal.games.starship.rules.tables import PUBLISHED
from fairhall._internal.proof.record import Json


class _Case(BaseModel):
    model_config = ConfigDict(strict=True)

    pattern: str
    price_cents: int
    cards: list[list[int]]
    balls: list[int]


def judge(line: Json) -> Json:
    case = _Case.model_validate(line)
    table = PUBLISHED.table(case.pattern, case.price_cents)
    cards = [tuple(card) for card in case.cards]
    check_possible(table, cards, case.balls)
    end = outcome(table, cards, case.balls)
    wins = {win.card: win for win in end.wins}
    places = range(len(cards))
    return {
        "won_on_call": [wins[place].call if place in wins else None for place in places],
        "prizes_cents": [wins[place].prize_cents if place in wins else 0 for place in places],
        "stake_cents": table.stake(len(cards)),
        "finished": end.last_call is not None,
    }
