"""One line of `fairhall judge`."""

from pydantic import BaseModel

from fairhall._internal.proof.record import Json

from . import rules


class _Case(BaseModel):
    picks: list[int]
    balls: list[int]


def judge(line: Json) -> Json:
    case = _Case.model_validate(line)
    rules.check_picks(case.picks)
    return {"prize_cents": rules.prize(rules.Terms(), case.picks, case.balls)}
