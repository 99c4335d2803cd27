"""What this node knows that the database has committed. It is kept in memory, where no recovery can undo it."""

from dataclasses import dataclass, field
from uuid import UUID, uuid4


@dataclass
class KnownCommits:
    """The log is written in order, so the last heartbeat stands for every commit before it."""

    declared_strict: bool = False
    node: UUID = field(default_factory=uuid4)
    beats: int = 0
    synchronous: bool = False
    """Whether that heartbeat waited for a standby, under a declaration of strict replication."""
    epoch: int = 1
    retry_keys: set[tuple[str, str, str]] = field(default_factory=set)
    """Of the requests that have been acknowledged since that heartbeat."""
    generation: int = 0
    """It rises with each new connection, which may be to a database that has gone back. Caches go by it."""

    def acknowledge(self, retry_key: tuple[str, str, str]) -> None:
        if self.beats:  # Only a heartbeat empties the set.
            self.retry_keys.add(retry_key)

    def forget(self) -> None:
        self.beats, self.synchronous = 0, False
        self.retry_keys.clear()
