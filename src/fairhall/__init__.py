"""Fairhall, an open central gaming system.

Its Python interface is `Refusal` and the modules `rules`, `odds` and `verify`. Everything in `_internal` is private.
"""

from fairhall._internal.refusals import Refusal

__all__ = ["Refusal"]
