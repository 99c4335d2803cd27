"""BIG Bingo, as the rest of Fairhall sees it."""

from fairhall._internal.games.big import audit, halls, live_events, reports, stored
from fairhall._internal.games.big.commands import delayed_payments, engine, jackpots, sales, voiding
from fairhall._internal.rounds.game import Game

GAME = Game(
    name=stored.NAME,
    title="BIG Bingo",
    short_title="BIG Bingo",
    colour="var(--gold)",
    venue_kinds=("hall",),
    install=engine.install,
    wagers=stored.sealed_wagers,
    wind_up=sales.wind_up,
    unfinished=sales.unfinished,
    abandon=voiding.abandon,
    audit=audit.check,
    rulebook=stored.RULEBOOK,
    appraise=reports.appraise,
    accounting=reports.ACCOUNTING,
    trace=jackpots.trace,
    round_word="game",
    jobs={
        stored.JOB: engine.Advance,
        jackpots.EXPIRY_JOB: jackpots.Expire,
        delayed_payments.JOB: delayed_payments.Pay,
    },
    personal=(jackpots.WINNERS,),
    screens={"console": "Caller's console", "hall-display": "Hall display", "disputes": "Dispute replay"},
    events=live_events.KINDS,
    set_up_demo=lambda plan, hall_id: halls.set_programme(plan, hall_id, halls.Programme(break_seconds=15)),
)
