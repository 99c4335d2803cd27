"""A real installation on a private cluster of its own, which backs itself up at a hurried pace."""

import asyncio
import inspect
import subprocess
from contextlib import asynccontextmanager
from dataclasses import dataclass

import asyncpg
import psutil

from fairhall._internal.office.changes import backups
from fairhall._internal.office.setup import setup
from fairhall._internal.settings import Settings
from fairhall._internal.store import clock, pipeline, trail
from fairhall._internal.store.backup import automatic, restoring, status
from fairhall._internal.store.backup.jobs import Job, Pace
from fairhall._internal.store.backup.worker import Worker
from fairhall._internal.store.database import Store
from fairhall._internal.store.install import opening
from fairhall._internal.store.install.cluster import OWNER_ROLE, Cluster
from tests.support.recovery import PASSPHRASE, quietly

HURRIED = Pace(turn_seconds=0.1, settle_seconds=3600, longest_pause_seconds=0.5)


async def until(condition):
    async with asyncio.timeout(100):
        while not (found := await answer if inspect.isawaitable(answer := condition()) else answer):
            await asyncio.sleep(0.05)
    return found


def copy_folder(source, target):
    subprocess.run(["cp", "-a", source, target], check=True)
    return target


async def restore(folder, data_dir, passphrase=PASSPHRASE):
    return await asyncio.to_thread(
        restoring.restore_folder, Settings(data_dir=data_dir), folder, lambda: passphrase, quietly
    )


@dataclass
class Installation:
    store: Store
    cluster: Cluster
    owner: asyncpg.Connection

    @classmethod
    @asynccontextmanager
    async def opened(cls, folder):
        settings = Settings(data_dir=folder)
        with opening.private_cluster(settings, create=True) as cluster:
            async with opening.open_store(settings, cluster, serving=True) as store:
                owner = await asyncpg.connect(cluster.url(OWNER_ROLE))
                try:
                    yield cls(store, cluster, owner)
                finally:
                    owner.terminate()

    async def prepare(self):
        await setup.prepare(self.store)

    def backing_up(self):
        return automatic.running(self.store, self.cluster)

    async def choose(self, folder):
        folder.mkdir(exist_ok=True)
        self.choice = (await backups.examine(self.store.settings, folder, PASSPHRASE)).choice
        box = status.seal(self.store.keys, self.choice)
        await pipeline.write(
            self.store, lambda plan: status.choose(plan, box, folder=str(folder), same_disk=True)
        )
        return folder

    def worker(self, **pace):
        """One in the test's own process, whose turns the test takes."""
        job = Job(
            data_folder=self.cluster.folder,
            key_path=self.store.settings.key_path,
            postgres_bin=None,
            choice=self.choice,
            trial_in_seconds=0,
            pace=HURRIED.model_copy(update=pace),
        )
        return Worker(job)

    def worker_processes(self):
        return [child for child in psutil.Process().children() if _is_a_worker(child)]

    async def status(self):
        return await status.read(self.store.pool, self.store.settings)

    async def problem(self, kind):
        return (await self.status()).problems.get(kind)

    async def mark(self, word):
        """Commit something, and give a moment from before it."""
        before = await clock.now(self.store.pool)
        await trail.record_alone(self.store, "test-mark", "test", None, word=word)
        return before

    async def backed_up(self, word):
        """Commit something, and wait until the backups have it."""
        before = await self.mark(word)

        async def has_it():
            found = await self.status()
            return found.backed_up_at and found.backed_up_at > before and "failing" not in found.problems

        await until(has_it)

    async def marks(self):
        rows = await self.owner.fetch(
            "SELECT details ->> 'word' FROM trail WHERE kind = 'test-mark' ORDER BY id"
        )
        return [word for (word,) in rows]

    async def slots(self):
        return await self.owner.fetchval("SELECT count(*) FROM pg_replication_slots")


def _is_a_worker(process):
    try:
        return process.cmdline()[-1:] == ["fairhall._internal.store.backup.worker"]
    except psutil.Error:
        return False
