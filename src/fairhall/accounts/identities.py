"""The ID that a player shows. It is stored only encrypted."""

import json
from dataclasses import asdict, dataclass, field

from fairhall.store.keys import Keys


@dataclass(frozen=True)
class Identity:
    name: str
    document: str
    number: str = field(repr=False)

    def boxed(self, keys: Keys, subject: str) -> bytes:
        return keys.encrypt(json.dumps(asdict(self)).encode(), f"identity {subject}")
