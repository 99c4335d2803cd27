"""Has the database gone back in time? A node asks on each new connection, before anything else uses it.

It writes without the pipeline, whose connections must all have passed this check.
"""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from fairhall._internal.store import alerts
from fairhall._internal.store.continuity import system_hold
from fairhall._internal.store.continuity.known_commits import KnownCommits
from fairhall._internal.store.database import Tx
from fairhall._internal.store.pipeline.writing import write_all
from fairhall._internal.store.sql import Changes, Query, Write

_RECENT = timedelta(minutes=2)

# The row lock is logged, so this statement's commit waits for a synchronous standby. No connection is therefore
# used while the standby lacks something that it could read, as after a crash of the primary.
_FACTS = """
    SELECT present.system_identifier = stored.system_identifier AS same_cluster,
           present.timeline - stored.timeline AS timelines_since,
           present.timeline,
           coalesce((SELECT beats FROM node_heartbeats WHERE node = $1), 0) < $2 OR EXISTS (
               SELECT FROM unnest($3::text[], $4::text[], $5::text[]) known (actor, key, route)
               WHERE NOT EXISTS (
                   SELECT FROM retry_keys k WHERE (k.actor, k.key, k.route) = (known.actor, known.key, known.route)
               )
           ) AS lacks_commit,
           coalesce((SELECT max(epoch) FROM epochs), 1) > $6 AS released_since,
           concat(current_setting('recovery_target'), current_setting('recovery_target_time'),
                  current_setting('recovery_target_lsn'), current_setting('recovery_target_xid'),
                  current_setting('recovery_target_name')) <> '' AS had_recovery_target,
           pg_last_wal_receive_lsn() IS NOT NULL AS was_streaming,
           coalesce(newest.synchronous, false) AS was_synchronous,
           coalesce(greatest(steady_clock(), clock()) - newest.at < $7, false) AS was_in_use
    FROM database_identity stored CROSS JOIN present_identity() present
    LEFT JOIN (SELECT * FROM node_heartbeats ORDER BY at DESC LIMIT 1) newest ON true
    FOR KEY SHARE OF stored"""


@dataclass(frozen=True)
class _Facts:
    same_cluster: bool
    timelines_since: int
    timeline: int
    lacks_commit: bool
    released_since: bool
    """A hold has been released since this node's last heartbeat, so what it knows to be lost has been dealt with."""
    had_recovery_target: bool
    was_streaming: bool
    """This server received a primary's log as a standby. One that was recovered from an archive did not."""
    was_synchronous: bool
    was_in_use: bool

    @property
    def has_moved(self) -> bool:
        return not self.same_cluster or self.timelines_since != 0


_READ = Query[_Facts, UUID, int, list[str], list[str], list[str], int, timedelta](_FACTS)
_LOCK = Query[int]("SELECT timeline FROM database_identity FOR UPDATE")
_ADOPT = Write[()](
    "UPDATE database_identity SET (system_identifier, timeline) = (SELECT * FROM present_identity())"
)


@dataclass(frozen=True)
class _Doubt:
    reason: str
    may_be_clean: bool


async def check(connection: Tx, known: KnownCommits) -> None:
    """Holds the system, unless the database is the one that the nodes left or is known to have lost nothing."""
    known.generation += 1
    await connection.execute(
        "SET fairhall.is_node = on"
    )  # For `steady_clock`, which then waits for a heartbeat.
    facts = await _read(connection, known)
    if not (facts.has_moved or facts.lacks_commit):
        return
    async with connection.transaction():
        await connection.one(_LOCK())
        facts = await _read(connection, known)  # Another connection may have decided during the wait.
        plan, earlier = Changes(), await system_hold.current(connection)
        if doubt := _doubt(facts, known):
            system_hold.impose(plan, earlier, doubt.reason, may_be_clean=doubt.may_be_clean)
            if not earlier:
                alerts.raise_alert(plan, "system-held", "", f"The system held itself. {doubt.reason}")
        elif facts.has_moved:
            sentence = (
                f"The database failed over, to timeline {facts.timeline}. Nothing was lost, and play went on."
            )
            alerts.raise_alert(plan, "database-failed-over", str(facts.timeline), sentence)
        plan.write(_ADOPT())
        await write_all(connection, [plan.changes])
    if facts.lacks_commit:
        known.forget()


def _doubt(facts: _Facts, known: KnownCommits) -> _Doubt | None:
    if facts.lacks_commit and not facts.released_since:
        return _Doubt("Its database lacks a commit that a server knows of.", may_be_clean=False)
    if not facts.has_moved:
        return None
    if not facts.same_cluster:
        return _Doubt("Its data has been moved to another PostgreSQL cluster.", may_be_clean=True)
    if facts.had_recovery_target:
        return _Doubt("Its database was recovered to a point in time.", may_be_clean=False)
    # A node that was running has just found its own last heartbeat. One that has only now started must go by
    # the signs of an ordinary failover.
    plain_failover = facts.was_streaming and facts.was_in_use and facts.timelines_since == 1
    vouched = known.synchronous if known.beats and not facts.lacks_commit else plain_failover
    if known.declared_strict and facts.was_synchronous and vouched:
        return None
    return _Doubt(
        "Its database was promoted or recovered, and nothing shows that it had every commit.",
        may_be_clean=True,
    )


async def _read(connection: Tx, known: KnownCommits) -> _Facts:
    actors, keys, routes = ([name[part] for name in known.retry_keys] for part in range(3))
    return await connection.one(_READ(known.node, known.beats, actors, keys, routes, known.epoch, _RECENT))
