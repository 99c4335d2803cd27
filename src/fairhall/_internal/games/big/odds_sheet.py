"""The exact part of BIG's odds sheet."""

from dataclasses import asdict
from itertools import accumulate

from fairhall._internal.commandline.sheet_output import one_in, rate
from fairhall._internal.games.big.rules.terms import Terms, jackpot_chances, jackpot_cost, warnings
from fairhall._internal.lab.sheet import Section, Sheet
from fairhall._internal.money import dollars


def sheet(terms: Terms) -> Sheet:
    chances = jackpot_chances(terms)
    levels = list(zip(terms.levels, chances, accumulate(chances), strict=True))
    return Sheet(
        title="BIG Bingo",
        basis=[
            f"A card costs {dollars(terms.price_cents)}. Part 1 ({terms.part1.title}) takes {rate(terms.part1_rate)} "
            f"of sales, Part 2 ({terms.part2.title}) {rate(terms.part2_rate)}, the Consolation "
            f"({terms.consolation.title}) {rate(terms.consolation_rate)} "
            f"and the Jackpot Pool {rate(terms.jackpot_rate)}.",
            "Every win is claimed on its call, and there is no Bonus or Contingency.",
        ],
        sections=[
            Section(
                title="Jackpots",
                note=f"Exact, for one card. They cost up to {float(jackpot_cost(terms)):,.2f} cents a card, "
                f"and each card adds {terms.price_cents * terms.jackpot_rate / 10_000:,.2f} cents to their pool.",
                headings=["Level", "Calls", "Prize", "1 in", "Or better", "Cost", "Exact chance"],
                rows=[
                    [
                        str(number),
                        str(level.within_calls),
                        dollars(level.prize_cents),
                        one_in(alone, 0),
                        one_in(within, 0),
                        f"{float(alone * level.prize_cents):,.2f}¢",
                        str(alone),
                    ]
                    for number, (level, alone, within) in enumerate(levels, 1)
                ],
            )
        ],
        figures={
            "jackpots": [
                {
                    "level": number,
                    "probability": str(alone),
                    **asdict(level),
                    "cost_cents": str(alone * level.prize_cents),
                }
                for number, (level, alone, _) in enumerate(levels, 1)
            ],
            "jackpot_cost_cents": str(jackpot_cost(terms)),
        },
        warnings=warnings(terms),
    )
