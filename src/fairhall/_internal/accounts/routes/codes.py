"""QR codes for tickets and terminals. One takes longer to make than a sale does, so they are asked for apart."""

import asyncio
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from fairhall._internal.accounts.callers import CodeShower
from fairhall._internal.http.fields import Body
from fairhall._internal.http.qr_codes import rows_of
from fairhall._internal.http.routing import api_router
from fairhall._internal.paging import Page, whole

router = api_router("Counter")

_MOST_LINKS = 25  # The most tickets on one slip.
_Link = Annotated[str, Field(pattern=r"^https?://[!-~]{1,400}$")]


class Links(Body):
    links: Annotated[list[_Link], Field(min_length=1, max_length=_MOST_LINKS)]


@dataclass(frozen=True)
class QrCode:
    """In each row, 1 is dark."""

    rows: list[str]


@router.post("/qr-codes")
async def make_qr_codes(_: CodeShower, body: Links) -> Page[QrCode]:
    """One for each link. Nothing is stored."""
    return whole(await asyncio.to_thread(lambda: [QrCode(rows_of(link)) for link in body.links]))
