"""The limits that BIG's routes share."""

from typing import Annotated

from pydantic import Field

MOST_CARDS = 99

Pace = Annotated[float, Field(strict=True, ge=1, le=30)]
