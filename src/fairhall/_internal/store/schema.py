"""Which version of the schema a database has, without loading Alembic."""

from pathlib import Path

from fairhall._internal.refusals import Refusal
from fairhall._internal.store.database import Reader

MIGRATIONS = Path(__file__).parent / "migrations"
REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


async def revision(db: Reader) -> str | None:
    if await db.fetchval("SELECT to_regclass('alembic_version')") is None:
        return None
    found: str | None = await db.fetchval("SELECT version_num FROM alembic_version")
    return found


def is_current(found: str | None) -> bool:
    """False for an empty or older database. A newer one is refused."""
    if found is not None and found not in REVISIONS:
        raise Refusal(
            "database-newer",
            f"The database has schema {found}, which is newer than this Fairhall's {REVISIONS[-1]}. "
            "Upgrade Fairhall.",
        )
    return found == REVISIONS[-1]
