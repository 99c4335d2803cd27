"""The ID that a player shows. It is stored only encrypted."""

import json
from dataclasses import asdict, dataclass, field

from fairhall._internal.store.keys import Keys


@dataclass(frozen=True)
class Identity:
    name: str
    document: str
    number: str = field(repr=False)

    def boxed(self, keys: Keys, subject: str) -> bytes:
        return keys.encrypt(json.dumps(asdict(self)).encode(), f"identity {subject}")

    @classmethod
    def unboxed(cls, keys: Keys, subject: str, box: bytes) -> "Identity":
        return cls(**json.loads(keys.decrypt(box, f"identity {subject}")))

    def is_same_as(self, other: "Identity") -> bool:
        """The name and the number, whatever their case, spaces and punctuation."""
        return (plain(self.name), plain(self.number)) == (plain(other.name), plain(other.number))


def plain(text: str) -> str:
    """A name or a number as it is compared."""
    return "".join(filter(str.isalnum, text.casefold()))
