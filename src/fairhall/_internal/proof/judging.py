"""What a game pays for a case that is given as JSON."""

from pydantic import ValidationError

from fairhall._internal import registry
from fairhall._internal.proof.record import Json
from fairhall._internal.refusals import Malformed, describe_invalid


def judge(game: str, case: Json) -> Json:
    try:
        answer: Json = registry.part(game, "judge").judge(case)
    except ValidationError as error:
        raise Malformed("malformed", f"{describe_invalid(error)}.") from None
    return answer
