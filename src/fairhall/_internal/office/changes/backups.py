"""Another folder and passphrase for automatic backups. Whoever has both has the keys, so it takes two people."""

import asyncio
import threading
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from fairhall._internal.office.changes.drafts import Approved, Draft, Effect
from fairhall._internal.refusals import Malformed, Refusal
from fairhall._internal.settings import Settings
from fairhall._internal.store import alerts
from fairhall._internal.store.backup import passphrases, places, status
from fairhall._internal.store.backup.places import Choice
from fairhall._internal.store.pipeline import Loader, Plan, Step
from fairhall._internal.store.sql import Query

_PATIENCE_SECONDS = 8
_OVERSEERS = Query[int]("SELECT count(*) FROM staff WHERE active AND role IN ('administrator', 'auditor')")


@dataclass(frozen=True)
class Examined:
    choice: Choice
    same_disk: bool


async def examine(settings: Settings, folder: Path, passphrase: str) -> Examined:
    """The slow part, which comes before the command so that no lock waits on a disk or on Argon2."""
    if not status.is_automatic(settings):
        raise Refusal(
            "no-automatic-backups",
            "Only a real installation on the private cluster backs itself up. Use fairhall backup.",
        )
    await passphrases.require_strong(passphrase)
    found: Future[Examined] = Future()

    def look() -> None:
        found.set_running_or_notify_cancel()
        try:
            mount_point = places.examine(folder, settings.folder)
            choice = Choice(folder=folder, mount_point=mount_point, pair=passphrases.make_pair(passphrase))
            found.set_result(Examined(choice, places.share_a_disk(folder, settings.folder)))
        except Exception as error:
            found.set_exception(error)

    # An executor's thread that waited on a dead disk would keep the server from ever stopping.
    threading.Thread(target=look, daemon=True).start()
    try:
        return await asyncio.wait_for(asyncio.wrap_future(found), _PATIENCE_SECONDS)
    except TimeoutError:
        raise Malformed("bad-folder", f"{folder} does not answer.") from None


async def draft_choice(tx: Loader, examined: Examined) -> Step[Draft]:
    before, folder = await tx.one(status.ROW()), str(examined.choice.folder)
    overseers = await tx.one(_OVERSEERS())

    def draw_up(plan: Plan) -> Draft:
        warnings = [
            "Whoever knows the passphrase and can read this folder has the keys, and so can make an administrator."
        ]
        if before.choice_box:
            warnings.append("Earlier backups stay where they are, and open with the earlier passphrase.")
        if examined.same_disk:
            warnings.append(
                "This folder is on the same disk as the data, so one failed disk would lose both."
            )
        return Draft(
            kind="backups",
            title="The folder and passphrase of backups",
            venue_id=None,
            effects=[
                Effect("Folder", before.folder, folder),
                Effect("Passphrase", "The earlier one" if before.choice_box else None, "A new one"),
            ],
            new={"box": status.seal(plan.keys, examined.choice).hex(), "same_disk": examined.same_disk},
            warnings=warnings,
            # Unconfirmed logins count, or a partner's forgotten password would leave one person free to act alone.
            needs_second=overseers > 1,
            rank="overseer",
        )

    return draw_up


async def apply_choice(tx: Loader, change: Approved) -> Step[None]:
    before = await tx.one(status.ROW())

    def decide(plan: Plan) -> None:
        box = bytes.fromhex(change.new["box"])
        folder = str(status.unseal(plan.keys, box).folder)
        status.choose(plan, box, folder=folder, same_disk=change.new["same_disk"])
        if before.choice_box:
            sentence = f"Backups now go to {folder}, under a passphrase that {change.first.name} chose."
            alerts.raise_alert(plan, "backups-changed", str(change.id), sentence, staff_ids=change.staff_ids)

    return decide
