"""The manifest."""

from fairhall._internal.rounds.game import Game

from . import draws, reports, sales, stored

GAME = Game(
    name=stored.NAME,
    title="Little Keno",
    short_title="Keno",
    colour="#7be0a4",
    venue_kinds=("hall",),
    install=draws.install,
    wagers=stored.sealed_wagers,
    wind_up=sales.wind_up,
    unfinished=sales.unfinished,
    abandon=draws.abandon,
    audit=reports.audit,
    rulebook=stored.RULEBOOK,
    appraise=reports.appraise,
    accounting=reports.ACCOUNTING,
    round_word="keno",
    jobs={draws.JOB: lambda _: draws.Advance()},
)
