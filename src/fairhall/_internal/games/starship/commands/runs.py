"""Runs of balls. After Start no choice is left, so a terminal may be sent balls to show at its player's pace.

A run stops short of any ball that wins or ends the game. That one is asked for when it is to be shown, so a prize
still reaches the balance with its ball (7a).
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

from fairhall._internal.games.starship import stored, views
from fairhall._internal.games.starship.commands import play
from fairhall._internal.games.starship.commands.turns import GameCommand, Terminals
from fairhall._internal.games.starship.receipts import RunReceipt
from fairhall._internal.games.starship.rules import game as rules
from fairhall._internal.games.starship.views import Run
from fairhall._internal.refusals import Refusal
from fairhall._internal.store.pipeline import Plan


@dataclass(frozen=True)
class StartRun(play.ShowBall[Run]):
    """Asking for a call says that every one before it has been shown and locked in."""

    auto_daub: bool

    def decide(self, terminals: Terminals, plan: Plan) -> Run:
        (account, game), call = self.in_play(terminals, plan), self.number
        shown, drawn = len(game.balls), game.drawn
        whole = rules.outcome(game.table, game.cards, drawn)
        if shown == whole.last_call:
            raise Refusal("not-locked-in", "The last ball has been shown. Lock in its flashing numbers.")
        furthest = max(shown, game.run_end) + 1
        if not shown < call <= furthest:
            allowed = f"{shown + 1} to {furthest}" if furthest > shown + 1 else furthest
            raise Refusal("wrong-call", f"The next call is number {allowed}.")
        game, won = self.show(plan, game, drawn)
        end = rules.run_end(whole, call)
        game = replace(game, flashing=() if self.auto_daub else game.flashing, run_end=max(end, game.run_end))
        return views.run(play.save(plan, game), drawn[call:end], account, won)

    def receipt(self, answer: Run) -> RunReceipt:
        return RunReceipt.of(self.game_id, answer)


@dataclass(frozen=True)
class ReportPosition(GameCommand[None]):
    """Where the game is to resume (3c). It shows nothing new, so it is taken while the game is switched off too.

    A report that has been overtaken changes nothing, and nor does one of the last ball, which `LockIn` must end.
    """

    number: int
    flashing: Collection[int]

    def decide(self, terminals: Terminals, plan: Plan) -> None:
        terminals.account(plan, self.seat)
        game = terminals.game(self.seat, self.game_id)
        if self.number > max(len(game.balls), game.run_end):
            raise Refusal("wrong-call", f"Call {self.number} has not been made.")
        if game.state != "playing" or self.number < len(game.balls) or game.outcome.last_call:
            return
        balls, waiting = game.drawn[: self.number], list(game.flashing)
        if balls != game.balls:
            waiting = rules.flashing(game.cards, balls, game.outcome.wins)
        left = tuple(card for card in waiting if game.serials[card] in self.flashing)
        stored.save_progress(plan, replace(game, balls=balls, flashing=left))
