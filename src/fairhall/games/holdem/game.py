"""Hold'em, as the rest of Fairhall sees it."""

from fairhall.games.holdem import (
    accounting,
    audit,
    books,
    claims,
    draws,
    engine,
    judge,
    tickets,
    tracing,
    voiding,
)
from fairhall.rounds.game import Game

HOLDEM = Game(
    name=books.NAME,
    title="Pacific Hold'em Poker",
    venue_kinds=("retailer", "web"),
    install=engine.install,
    judge=judge.judge,
    wagers=draws.sealed_wagers,
    wind_up=tickets.require_all_drawn,
    abandon=voiding.abandon,
    audit=audit.check,
    rulebook=draws.RULEBOOK,
    appraise=accounting.appraise,
    accounting=accounting.ACCOUNTING,
    trace=tracing.trace,
    jobs={engine.JOB: engine.advance, claims.EXPIRY_JOB: claims.expire},
)
