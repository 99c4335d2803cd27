"""Starship, as the rest of Fairhall sees it."""

from fairhall._internal.games.starship import accounting, audit, judge, play, stored, voiding
from fairhall._internal.rounds.game import Game

STARSHIP = Game(
    name=stored.NAME,
    title="Starship Personal Play",
    venue_kinds=("hall",),
    install=stored.RULEBOOK.install,
    judge=judge.judge,
    wagers=stored.sealed_wagers,
    wind_up=play.wind_up,
    unfinished=play.unfinished,
    abandon=voiding.abandon,
    audit=audit.check,
    rulebook=stored.RULEBOOK,
    appraise=accounting.appraise,
    accounting=accounting.ACCOUNTING,
)
