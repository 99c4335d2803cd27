"""Hold'em, as the rest of Fairhall sees it."""

from fairhall._internal.games.holdem import (
    accounting,
    audit,
    claims,
    engine,
    judge,
    sales,
    stored,
    tracing,
    unprinted,
    voiding,
)
from fairhall._internal.rounds.game import Game

HOLDEM = Game(
    name=stored.NAME,
    title="Pacific Hold'em Poker",
    venue_kinds=("retailer", "web"),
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
    trace=tracing.trace,
    round_word="draw",
    jobs={
        engine.JOB: lambda _: engine.Advance(),
        claims.EXPIRY_JOB: claims.Expire,
        unprinted.JOB: unprinted.NoteResults,
    },
)
