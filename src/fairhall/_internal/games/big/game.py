"""BIG Bingo, as the rest of Fairhall sees it."""

from fairhall._internal.games.big import accounting, audit, engine, jackpots, judge, sales, stored, voiding
from fairhall._internal.rounds.game import Game

BIG = Game(
    name=stored.NAME,
    title="BIG Bingo",
    venue_kinds=("hall",),
    install=engine.install,
    judge=judge.judge,
    wagers=stored.sealed_wagers,
    wind_up=sales.wind_up,
    unfinished=sales.unfinished,
    abandon=voiding.abandon,
    audit=audit.check,
    rulebook=stored.RULEBOOK,
    appraise=accounting.appraise,
    accounting=accounting.ACCOUNTING,
    trace=jackpots.trace,
    round_word="game",
    jobs={stored.JOB: engine.Advance, jackpots.EXPIRY_JOB: jackpots.Expire},
)
