"""Bugs that the soak must catch. `python -m soak.plants NAME serve ...` plants one and runs the command."""

import secrets
import sys
from typing import Any
from unittest.mock import patch


def _forget_keys() -> None:
    """Every request looks new."""
    from fairhall._internal.store.pipeline.stored_answers import Retry

    honest = Retry.__init__

    def forgetful(self: Retry, **fields: Any) -> None:
        fields["key"] = secrets.token_hex(16)
        honest(self, **fields)

    patch.object(Retry, "__init__", forgetful).start()


def _answer_early() -> None:
    """A commit returns before its log is written."""
    from fairhall._internal.store.connection import connecting

    connecting.SESSION["synchronous_commit"] = "off"


def _draw_again() -> None:
    """Each process draws from closing entropy of its own."""
    from fairhall._internal.rounds.steps import Round

    honest, own = vars(Round)["draw_inputs"].fget, secrets.token_bytes(32)
    patch.object(Round, "draw_inputs", property(lambda round_: (*honest(round_)[:2], own))).start()


def _trust_any_database() -> None:
    """A node never asks whether its database has gone back in time."""
    from fairhall._internal.store.continuity import continuity

    async def accept(*_: object) -> None:
        pass

    patch.object(continuity, "check", accept).start()


PLANTS = {
    "forgets-keys": _forget_keys,
    "answers-early": _answer_early,
    "draws-again": _draw_again,
    "no-guard": _trust_any_database,
}

if __name__ == "__main__":
    from fairhall._internal.cli.main import main

    PLANTS[sys.argv.pop(1)]()
    main()
