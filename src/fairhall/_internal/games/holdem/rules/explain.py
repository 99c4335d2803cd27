"""A result in words: the hand, what decided it, and why it did or did not win."""

from collections.abc import Sequence

from fairhall._internal.games.holdem.rules import hands, prizes
from fairhall._internal.games.holdem.rules.cards import Card, Pocket
from fairhall._internal.games.holdem.rules.hands import Hand
from fairhall._internal.games.holdem.rules.prizes import Award
from fairhall._internal.games.holdem.rules.table import Table

_WORDS = (
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "jack",
    "queen",
    "king",
    "ace",
)

# How each category is said, and where its kickers begin. Only five categories have any (8).
_CATEGORIES = {
    "royal-flush": ("a royal flush", 5),
    "straight-flush": ("a straight flush, {one[0]} high", 5),
    "four-of-a-kind": ("four {many[0]}", 4),
    "full-house": ("a full house, {many[0]} over {many[3]}", 5),
    "flush": ("a flush, {one[0]} high", 5),
    "straight": ("a straight, {one[0]} high", 5),
    "three-of-a-kind": ("three {many[0]}", 3),
    "two-pair": ("two pair, {many[0]} and {many[2]}", 4),
    "one-pair": ("a pair of {many[0]}", 2),
    "high-card": ("{one[0]} high", 1),
}


def describe(hand: Hand) -> str:
    one = [_word(card) for card in hand.cards]
    many = [word + ("es" if word == "six" else "s") for word in one]
    return _CATEGORIES[hand.category][0].format(one=one, many=many)


def deciding_place(ours: Hand, theirs: Hand) -> int | None:
    """Between two hands with one name, the first of the five places where they differ."""
    if describe(ours) != describe(theirs):
        return None
    return next((place for place in range(5) if ours.cards[place] >> 2 != theirs.cards[place] >> 2), None)


def explain(table: Table, pocket: Pocket, awards: Sequence[Award]) -> list[str]:
    ours = table.hand(pocket)
    won = {award.prize: award for award in awards}
    sentences = [_against_the_table(ours, table.to_beat)]
    if "B" in won and pocket in won["B"].pockets:
        sentences.append("No ticket beat the table, and yours is the best one sold, so it wins Prize B.")
    elif "B" in won:
        best = table.hand(min(won["B"].pockets))
        sentences.append(
            f"No ticket beat the table, so Prize B went to the best one sold: {describe(best)}.{_decider(ours, best)}"
        )
    if "C" in won and pocket in won["C"].pockets:
        sentences.append(
            "No better hand failed to beat the table, so this is a Bad Beat and wins the jackpot."
        )
    elif prizes.is_bad_beat(table, ours.rank):
        sentences.append(
            "This is a Bad Beat, but only the best one is paid, and another ticket's was better."
        )
    elif table.to_beat.rank <= ours.rank <= hands.WEAKEST_FOUR_OF_A_KIND:
        sentences.append("It is not a Bad Beat, because your pocket cards add nothing to the board.")
    return sentences


def _against_the_table(ours: Hand, theirs: Hand) -> str:
    if ours.rank == theirs.rank:
        return (
            f"You and the top opponent both have {describe(ours)}. All five cards tie, and a tie is a loss."
        )
    verdict = "You beat the table, and win Prize A." if ours.rank < theirs.rank else "The table wins."
    if describe(ours) == describe(theirs):
        return f"You and the top opponent both have {describe(ours)}.{_decider(ours, theirs)} {verdict}"
    return f"You have {describe(ours)}, and the top opponent has {describe(theirs)}. {verdict}"


def _decider(ours: Hand, theirs: Hand) -> str:
    if (place := deciding_place(ours, theirs)) is None:
        return ""
    what = "kicker" if place >= _CATEGORIES[ours.category][1] else "next card that differs"
    return f" The {what} decides: your {_word(ours.cards[place])} against their {_word(theirs.cards[place])}."


def _word(card: Card) -> str:
    return _WORDS[card >> 2]
