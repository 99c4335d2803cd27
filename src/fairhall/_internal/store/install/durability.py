"""Settings of the database under which an acknowledged commit could be lost, and which no session can change."""

from dataclasses import dataclass
from typing import NamedTuple

from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query

SYNCHRONOUS_SQL = "current_setting('synchronous_standby_names') <> ''"

WARNINGS = {
    "fsync": "PostgreSQL has fsync off. A power cut could lose payments and ruin the database.",
    "full_page_writes": "PostgreSQL has full_page_writes off. A power cut could ruin the database.",
    "replication": "Strict replication is declared, but PostgreSQL waits for no standby. "
    "A failover would hold the system.",
}


@dataclass(frozen=True)
class Durability:
    synchronous: bool
    warnings: dict[str, str]


class _Settings(NamedTuple):
    fsync: bool
    full_page_writes: bool
    synchronous: bool


_SETTINGS = Query[_Settings](
    f"SELECT current_setting('fsync')::bool AS fsync, "
    f"current_setting('full_page_writes')::bool AS full_page_writes, {SYNCHRONOUS_SQL} AS synchronous"
)


async def read(db: Reader, declared_strict: bool) -> Durability:
    fsync, full_page_writes, synchronous = await db.one(_SETTINGS())
    safe = {
        "fsync": fsync,
        "full_page_writes": full_page_writes,
        "replication": synchronous or not declared_strict,
    }
    return Durability(synchronous, {kind: WARNINGS[kind] for kind in WARNINGS if not safe[kind]})
