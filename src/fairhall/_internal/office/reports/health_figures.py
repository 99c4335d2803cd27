"""The few figures that show whether the whole installation is keeping up."""

from typing import NamedTuple

from fairhall._internal.office.audit.routine_audit import FULL_AUDIT_PASSED
from fairhall._internal.store.backup.status import LAST_BACKUP_SQL
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query

_AGE = """extract(epoch FROM steady_clock() - coalesce(
    (SELECT at FROM trail WHERE {} ORDER BY id DESC LIMIT 1), (SELECT created_at FROM installation)
))::float"""


class Vitals(NamedTuple):
    late_seconds: float
    unchained: int
    alerts: int
    held: bool
    clock_lead_seconds: float
    backup_age_seconds: float
    """Since the last good one, or with none, since the installation was made. So is the audit's."""
    audit_age_seconds: float
    full_audit_age_seconds: float
    beacon_wait_seconds: float


_FIGURES = Query[Vitals](
    f"""SELECT (SELECT greatest(extract(epoch FROM steady_clock() - min(due_at)), 0)::float FROM due_work)
                   AS late_seconds,
               (SELECT count(*) FROM chain_outbox) AS unchained,
               (SELECT count(*) FROM alerts WHERE cleared_at IS NULL) AS alerts,
               EXISTS (SELECT FROM hold) AS held,
               extract(epoch FROM clock_lead_interval())::float AS clock_lead_seconds,
               extract(epoch FROM steady_clock() - coalesce(
                   {LAST_BACKUP_SQL}, (SELECT created_at FROM installation)
               ))::float AS backup_age_seconds,
               {_AGE.format("kind = 'audit-passed'")} AS audit_age_seconds,
               {_AGE.format(FULL_AUDIT_PASSED)} AS full_audit_age_seconds,
               (SELECT greatest(extract(epoch FROM steady_clock() - min(sealed_at)), 0)::float
                FROM rounds WHERE id = ANY (ARRAY(SELECT round_id FROM beacon_waits))) AS beacon_wait_seconds"""
)


async def read(db: Reader) -> Vitals:
    return await db.one(_FIGURES())
