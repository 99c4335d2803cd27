"""The private cluster backs itself up, whatever becomes of the folder, and what it writes can be restored."""

import asyncio
import subprocess
import time
from contextlib import closing, suppress

import pytest

from fairhall._internal.office.reports import health_figures
from fairhall._internal.refusals import Refusal
from fairhall._internal.settings import Settings
from fairhall._internal.store import clock
from fairhall._internal.store.backup import automatic, places, replaying, restoring, sets
from fairhall._internal.store.backup.series import Series
from fairhall._internal.store.continuity import system_hold
from fairhall._internal.store.install.cluster import Cluster
from fairhall._internal.store.secrets import keys, rotation
from tests.support.recovery import quietly
from tests.support.servers.private_installation import HURRIED, Installation, copy_folder, restore, until

pytestmark = pytest.mark.deployment


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    async def make(folder):
        async with Installation.opened(folder) as installation:
            await installation.prepare()
        return folder

    return asyncio.run(make(tmp_path_factory.mktemp("stopped") / "data"))


@pytest.fixture
async def live(stopped, tmp_path, monkeypatch):
    monkeypatch.setattr(automatic, "PACE", HURRIED)
    monkeypatch.setattr(automatic, "_FIRST_PAUSE_SECONDS", 0.1)
    async with Installation.opened(copy_folder(stopped, tmp_path / "data")) as installation:
        yield installation


def sets_in(folder):
    return sorted(base.parent for base in folder.glob("fairhall-*/*/base"))


def next_set(worker):
    """Take turns until a new set is whole."""
    before, worker._base_due = worker._whole, 0
    while (report := worker.take_turn()) and worker._whole is before:
        assert worker._next, report.failure
        time.sleep(0.1)
    return worker._whole.path


def pace(monkeypatch, **changes):
    monkeypatch.setattr(automatic, "PACE", HURRIED.model_copy(update=changes))


async def test_with_nothing_chosen_it_backs_up_beside_its_data_and_that_outlives_the_data_folder(
    live, tmp_path
):
    async with live.backing_up(), live.backing_up():  # Two servers share the folder.
        await live.backed_up("first")
        assert len(live.worker_processes()) == await live.slots() == 1
        found = await live.status()
        assert (found.backup_folder, list(found.problems)) == (str(tmp_path / "data-backups"), ["unchosen"])
        age = (await health_figures.read(live.store.pool)).backup_age_seconds
        assert age <= (await clock.now(live.store.pool) - found.backed_up_at).total_seconds()
        await live.mark("as it stops")
    assert (tmp_path / "data-backups").stat().st_mode & 0o777 == 0o700

    await restore(tmp_path / "data-backups", tmp_path / "new", passphrase=None)
    async with Installation.opened(tmp_path / "new") as restored:
        assert await restored.marks() == ["first", "as it stops"]


async def test_a_restore_has_the_log_and_the_rotated_keys_and_is_a_known_loss(live, tmp_path):
    folder = await live.choose(tmp_path / "backups")
    await system_hold.place(live.store, "For a test.")  # Which could have been released as clean.
    async with live.backing_up():
        await live.backed_up("first")
        await live.owner.execute(
            "CREATE TABLE padding AS SELECT md5(n::text) FROM generate_series(1, 30000) n"
        )
        await live.owner.execute("SELECT pg_switch_wal()")
        await rotation.rotate(live.store)
        await live.backed_up("a-plain-word")
    await live.mark("lost")

    [one] = sets_in(folder)
    secrets = [b"a-plain-word", b"PG_VERSION", live.store.keys.held[0].secret.hex().encode()]
    assert not [word for word in secrets for file in one.iterdir() if word in file.read_bytes()]
    with pytest.raises(Refusal, match="not this backup's passphrase"):
        await restore(folder, tmp_path / "new", "another")
    with pytest.raises(Refusal, match="with --data-dir"):
        restoring.restore_folder(Settings(database_url="postgresql://unused"), folder, str, quietly)
    assert not (tmp_path / "new").exists()

    done = await restore(folder, tmp_path / "new")
    lost, last_kept = await live.owner.fetchval("SELECT (array_agg(at ORDER BY id DESC))[:2] FROM trail")
    assert last_kept <= done.as_of < lost and done.warnings == []
    assert keys.text(tmp_path / "new/keys.json") == keys.text(live.store.settings.key_path)
    async with Installation.opened(tmp_path / "new") as restored:
        assert await restored.marks() == ["first", "a-plain-word"]
        assert await restored.owner.fetchval("SELECT count(*) FROM padding") == 30000
        assert not (await system_hold.current(restored.store.pool)).may_be_clean


async def test_damage_is_never_passed_over_in_silence(live, tmp_path):
    folder = await live.choose(tmp_path / "backups")
    with closing(live.worker(settle_seconds=0)) as worker:
        worker._trial_due = float("inf")
        older, newer = next_set(worker), next_set(worker)
        await live.mark("before the damage")
        worker.take_turn()
        sound = (newer / "log").stat().st_size
        await live.mark("after it")
        worker.take_turn()

        flip(newer / "log", sound + 10)
        done = await restore(folder, tmp_path / "short")
        assert "Its log was replayed only that far" in done.warnings[0]
        async with Installation.opened(tmp_path / "short") as restored:
            assert await restored.marks() == ["before the damage"]
            assert (await system_hold.current(restored.store.pool)).as_of == done.as_of

        flip(newer / "base", -5)
        with pytest.raises(Refusal, match=f"damaged.*Try the one before: {older}"):
            await restore(folder, tmp_path / "none")
        assert not (tmp_path / "none").exists()

        worker._trial_due = 0
        report = await until(lambda: (report := worker.take_turn()).tried and report)
        assert "damaged" in report.trial_failure
        await until(lambda: worker.take_turn() and len(sets_in(folder)) == 2 and worker._whole.path != newer)
    assert not (live.cluster.folder / replaying.TRIAL).exists()


def flip(file, place):
    data = bytearray(file.read_bytes())
    data[place] ^= 1
    file.write_bytes(data)


async def test_a_chosen_folder_takes_over_and_once_a_restore_is_tried_the_unlocked_sets_go(
    live, tmp_path, monkeypatch
):
    async with live.backing_up():
        await live.backed_up("first")
        pace(monkeypatch, settle_seconds=0.2)
        folder = await live.choose(tmp_path / "backups")

        async def tried():
            return (await live.status()).restore_tried_at

        await until(tried)
        assert list((await live.status()).problems) == ["same-disk"]
    assert len(sets_in(folder)) == 1 and not (tmp_path / "data-backups").exists()
    assert not (live.cluster.folder / replaying.TRIAL).exists()


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    mount(folder)
    yield folder
    subprocess.run(["umount", "--lazy", folder])


def mount(folder):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", folder]).returncode:
        pytest.skip("This user may not mount a file system.")


async def failing_with(live, words):
    """It says why, and PostgreSQL keeps no log for it."""

    async def is_so():
        return words in (await live.problem("failing") or "") and await live.slots() == 0

    await until(is_so)


async def test_a_disk_that_is_unmounted_is_not_written_under_and_backups_mend_when_it_returns(
    live, disk, monkeypatch
):
    pace(monkeypatch, settle_seconds=0.2, trial_seconds=10**9)
    await live.choose(disk)
    await live.owner.execute("UPDATE backups SET tried_at = clock()")
    async with live.backing_up():
        await live.backed_up("first")
        assert (await live.status()).problems == {}
        await asyncio.to_thread(subprocess.run, ["umount", "--lazy", disk], check=True)
        await failing_with(live, "is not mounted")
        await until(lambda: live.owner.fetchval("SELECT true FROM alerts WHERE subject = 'failing'"))
        disk.rmdir()  # Which it could not be, if anything had been written there.
        await failing_with(live, f"The folder {disk} is gone")
        disk.mkdir()
        mount(disk)
        await live.backed_up("mended")
    assert len(sets_in(disk)) == 1

    await live.owner.execute("UPDATE backups SET as_of = as_of - interval '6 minutes'")
    assert await live.problem("old")


async def test_a_folder_that_fills_or_hangs_holds_back_no_log_and_mends(live, disk, monkeypatch):
    await live.choose(disk)
    assert await live.owner.fetchval("SHOW max_slot_wal_keep_size") == "1GB"
    async with live.backing_up():
        await live.backed_up("first")
        [first] = sets_in(disk)
        with suppress(OSError):
            (disk / "filler").write_bytes(bytes(48 * 2**20))
        await failing_with(live, "No space left")
        await live.mark("play goes on")
        assert sets_in(disk) == [first]

        (disk / "filler").unlink()
        await live.backed_up("after it was full")

        pace(monkeypatch, silence_seconds=2)
        await live.backed_up("before it hangs")
        live.worker_processes()[0].suspend()
        await failing_with(live, "stopped answering")
        pace(monkeypatch)
        await live.backed_up("after it hung")


async def test_with_no_room_for_a_new_set_the_old_log_goes_on_and_the_data_keeps_its_reserve(
    live, tmp_path, monkeypatch
):
    folder = await live.choose(tmp_path / "backups")
    with closing(live.worker()) as worker:
        _, kept = next_set(worker), next_set(worker)
        room = places.room
        monkeypatch.setattr(places, "room", lambda where, data: room(where, data) if where == kept else 0)
        worker._base_due = 0
        report = await until(lambda: (report := worker.take_turn()).failure and report)
        assert "no more room" in report.failure and list(kept.parent.iterdir()) == [kept]
        before = await live.mark("still copied")
        assert worker.take_turn().as_of > before

        monkeypatch.setattr(places, "room", room)
        monkeypatch.setattr(places, "RESERVE_BYTES", 2**60)
        await live.mark("no room at all")
        with pytest.raises(Refusal, match="no more room"):
            worker.take_turn()
    assert sets_in(folder) == [kept]


async def test_a_held_system_prunes_nothing(live, tmp_path):
    folder = await live.choose(tmp_path / "backups")
    await system_hold.place(live.store, "For a test.")
    with closing(live.worker()) as worker:
        made = [next_set(worker) for _ in range(3)]
    assert sets_in(folder) == made


def made_up_cluster(folder):
    (folder / "postgres").mkdir(parents=True)
    (folder / "postgres/PG_VERSION").write_text("15")
    return Cluster(folder)


def add_sets(cluster, folder, count):
    series, made = Series(cluster, folder), []
    for _ in range(count):
        made.append(series.add(has_passphrase=True))
        for name in (sets.BASE, sets.LOG):
            (made[-1] / name).touch()
        series.prune()
    return made


@pytest.mark.parametrize(
    ("same_disk", "kept"), [(False, [5, 7, 9, 11, 13, 15, 16, 17]), (True, [15, 16, 17])]
)
def test_the_last_set_of_each_recent_day_is_kept(tmp_path, monkeypatch, same_disk, kept):
    names = (f"{n:06}-2027-01-{n // 2 + 1:02}T000000Z" for n in range(18))
    monkeypatch.setattr(sets, "next_in", lambda series: series / next(names))
    monkeypatch.setattr(places, "share_a_disk", lambda *_: same_disk)
    made = add_sets(made_up_cluster(tmp_path / "data"), tmp_path, 18)
    assert sets_in(tmp_path) == [made[n] for n in kept]


def test_a_copied_data_folder_keeps_a_series_of_its_own_and_a_restore_will_not_guess_between_them(tmp_path):
    original = made_up_cluster(tmp_path / "data")
    made = add_sets(original, tmp_path, 2)
    add_sets(Cluster(copy_folder(original.folder, tmp_path / "copy")), tmp_path, 4)
    assert sets.listed(made[0].parent) == made
    with pytest.raises(Refusal, match=f"more than one data folder.*{made[0].parent}"):
        sets.newest(tmp_path)
    assert sets.newest(made[0].parent) == made[1]

    moved = Cluster(original.folder.rename(tmp_path / "moved"))
    assert add_sets(moved, tmp_path, 1)[0].parent == made[0].parent


def test_a_snapshot_that_is_put_back_leaves_the_sets_from_after_it_alone(tmp_path):
    cluster = made_up_cluster(tmp_path / "data")
    add_sets(cluster, tmp_path, 1)
    record = (cluster.folder / "backups.json").read_bytes()
    later = add_sets(cluster, tmp_path, 2)
    (cluster.folder / "backups.json").write_bytes(record)
    add_sets(cluster, tmp_path, 3)
    assert sets.listed(later[0].parent) == later


def test_unlocked_backups_do_not_go_into_a_folder_that_others_can_read(tmp_path):
    (data := tmp_path / "data").mkdir()
    (tmp_path / "data-backups").mkdir()
    (tmp_path / "data-backups").chmod(0o755)
    assert places.beside(data) == data / "backups"


def test_the_log_of_postgresql_is_rotated_under_a_writer_that_keeps_it_open(tmp_path):
    cluster, path = Cluster(tmp_path), tmp_path / "postgres.log"
    with path.open("ab", buffering=0) as log:
        log.write(b"early\n")
        cluster.rotate_log()
        log.write(b"x" * 11 * 2**20)
        cluster.rotate_log()
        log.write(b"late\n")
    assert path.read_bytes() == b"late\n" and (tmp_path / "postgres.log.1").read_bytes().startswith(
        b"early\nx"
    )
