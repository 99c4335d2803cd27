"""A standby's replay can end a long read. A backup there survives it, or says which settings it needs."""

import asyncio
import threading

import pytest

from fairhall._internal.refusals import Unavailable
from fairhall._internal.store.backup import saving
from tests.support.recovery import PASSPHRASE
from tests.support.servers.postgres import url_of
from tests.support.servers.server import run

ADVISED = {"hot_standby_feedback": "on", "max_standby_streaming_delay": "1h"}


async def back_up_across_a_vacuum(new_postgres, file, **settings):
    """The backup stands still at its first megabyte, while the primary removes the rows that it is reading."""
    primary, standby = new_postgres(), new_postgres()
    primary.start()
    standby.follow(primary, wal_receiver_status_interval=1, **settings)
    await primary.value("CREATE TABLE churn AS SELECT repeat('x', 1000) FROM generate_series(1, 1500)")
    await primary.value("GRANT SELECT ON churn TO fairhall_server")
    await standby.catch_up_with(primary)
    reading, may_go_on = threading.Event(), threading.Event()

    def stand_still():
        reading.set()
        may_go_on.wait(60)

    saved = saving.save(url_of(standby), standby.key_file, file, PASSPHRASE, stand_still)
    backup = asyncio.create_task(asyncio.to_thread(asyncio.run, saved))
    try:
        assert await asyncio.to_thread(reading.wait, 60)
        await primary.value("DELETE FROM churn")
        await primary.value("VACUUM churn")
        await primary.value("CREATE SCHEMA later")  # A commit, which flushes the vacuum's log.
        if settings == ADVISED:
            written = await primary.value("SELECT pg_current_wal_flush_lsn()")
            await standby.until("SELECT pg_last_wal_receive_lsn() >= $1", written)
        else:
            await standby.catch_up_with(primary)
    finally:
        may_go_on.set()
    await backup
    await standby.catch_up_with(primary)
    return primary, standby


async def test_a_backup_that_replay_ends_names_the_settings_and_leaves_no_file(new_postgres, tmp_path):
    with pytest.raises(Unavailable, match="holds up its replay") as refused:
        await back_up_across_a_vacuum(new_postgres, tmp_path / "backup", max_standby_streaming_delay=0)
    assert [name for name in ADVISED if name not in refused.value.sentence] == []
    assert list(tmp_path.iterdir()) == []


async def test_with_those_settings_it_survives_and_the_primary_is_told_of_it(new_postgres, tmp_path):
    primary, standby = await back_up_across_a_vacuum(new_postgres, tmp_path / "backup", **ADVISED)
    assert (tmp_path / "backup").exists()

    url = f"{url_of(primary, standby)}?target_session_attrs=prefer-standby"
    flags = ["--database-url", url, "--key-file", primary.key_file]
    assert run("backup", tmp_path / "backup", *flags, backup_passphrase=PASSPHRASE).returncode == 0
    assert await primary.value("SELECT count(*) FROM trail WHERE kind = 'backup-taken'") == 1
