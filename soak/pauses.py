"""How long money stood still, as the clients saw it."""

from dataclasses import dataclass, field


@dataclass
class Pauses:
    longest_seconds: float = 0
    """The longest that one money request waited through all its tries, or that none at all went through."""
    last_acknowledged: dict[str, float] = field(default_factory=dict)
    """By each node's address, on the monotonic clock."""

    def answered(self, first_sent: float, now: float) -> None:
        self.longest_seconds = max(self.longest_seconds, now - first_sent)

    def acknowledged(self, address: str, now: float) -> None:
        previous = max(self.last_acknowledged.values(), default=now)
        self.longest_seconds = max(self.longest_seconds, now - previous)
        self.last_acknowledged[address] = now
