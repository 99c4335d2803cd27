"""The trail in words."""

from collections.abc import Mapping

from fairhall._internal.money import dollars
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query

_NAMES = {
    "staff": Query[str, int]("SELECT name || ' (' || username || ')' FROM staff WHERE id = $1"),
    "device": Query[str, int]("SELECT name FROM devices WHERE id = $1"),
    "account": Query[str, int]("SELECT 'Account ' || number FROM accounts WHERE id = $1"),
}


class Names:
    """Who the trail and the ledger mean by `staff:3`, each looked up once."""

    def __init__(self, db: Reader) -> None:
        self._db = db
        self._known: dict[str, str] = {}

    async def of(self, actor: str) -> str:
        kind, _, number = actor.partition(":")
        if actor not in self._known:
            name = await self._db.first(_NAMES[kind](int(number))) if kind in _NAMES else None
            self._known[actor] = name or actor.replace(":", " ").capitalize()
        return self._known[actor]

    async def details(self, details: Mapping[str, object]) -> str:
        """The second person has a column of their own, and a name that begins with _ is for programs."""
        parts = []
        for name, value in sorted(details.items(), key=lambda pair: pair[0] != "change"):
            if value in (None, []) or name == "second" or name.startswith("_"):
                continue
            if name.removesuffix("_id") in _NAMES:
                parts.append(await self.of(f"{name.removesuffix('_id')}:{value}"))
            elif name == "effects" and isinstance(value, list):
                parts += [f"{e['figure']}: {e['old'] or 'none'} → {e['new'] or 'none'}" for e in value]
            else:
                parts.append(_pair(name, value))
        return "; ".join(parts)


def _pair(name: str, value: object) -> str:
    if name.endswith("_cents") and isinstance(value, int):
        value = dollars(value)
    elif isinstance(value, list):
        value = ", ".join(map(str, value))
    label = name.removesuffix("_cents").removesuffix("_id").replace("_", " ")
    return str(value) if name == "change" else f"{label}: {value}"
