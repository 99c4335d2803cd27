"""What timed work last told the screens about something, so that it tells them only of a change."""

from datetime import datetime, timedelta
from hashlib import sha256
from typing import Literal, NamedTuple

from pydantic_core import to_json

from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Changes, Query, Write


class Summary(NamedTuple):
    """Sales are apart from the rest of the state, because they change all the time and can be told briefly."""

    state_digest: bytes
    sales_digest: bytes
    at: datetime

    @classmethod
    def of(cls, state: object, sales: object, at: datetime) -> "Summary":
        return cls(sha256(to_json(state)).digest(), sha256(to_json(sales)).digest(), at)

    def news_since(
        self, told: "Summary | None", between_sales: timedelta
    ) -> Literal["state", "sales"] | None:
        if told is None or told.state_digest != self.state_digest:
            return "state"
        if told.sales_digest != self.sales_digest and abs(self.at - told.at) >= between_sales:
            return "sales"
        return None


_LAST = Query[Summary, str]("SELECT state_digest, sales_digest, at FROM announced WHERE subject = $1")
_KEEP = Write[str, bytes, bytes, datetime](
    """INSERT INTO announced (subject, state_digest, sales_digest, at) VALUES ($1, $2, $3, $4)
       ON CONFLICT (subject) DO UPDATE SET state_digest = $2, sales_digest = $3, at = $4"""
)


async def last(db: Reader, subject: str) -> Summary | None:
    return await db.first(_LAST(subject))


def keep(plan: Changes, subject: str, summary: Summary) -> None:
    plan.write(_KEEP(subject, *summary))
