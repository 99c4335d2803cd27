"""Which version of the schema a database has, without loading Alembic."""

from pathlib import Path

from fairhall._internal.refusals import Refusal
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query

MIGRATIONS = Path(__file__).parents[1] / "migrations"
REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


_HAS_VERSION = Query[bool]("SELECT to_regclass('alembic_version') IS NOT NULL")
_VERSION = Query[str]("SELECT version_num FROM alembic_version")


async def revision(db: Reader) -> str | None:
    if not await db.one(_HAS_VERSION()):
        return None
    return await db.first(_VERSION())


def is_current(found: str | None) -> bool:
    """False for an empty or older database. A newer one is refused."""
    if found is not None and found not in REVISIONS:
        raise Refusal(
            "database-newer",
            f"The database has schema {found}, which is newer than this Fairhall's {REVISIONS[-1]}. "
            "Upgrade Fairhall.",
        )
    return found == REVISIONS[-1]
