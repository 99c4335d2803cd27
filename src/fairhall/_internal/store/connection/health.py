"""How the database seems to this node. A pool and its lanes share it."""

import time
from dataclasses import dataclass, field

from fairhall._internal.store.connection.faults import Fault

_FULL_SECONDS = 5


@dataclass
class Health:
    fault: Fault | None = None
    """While there is one, no connection is lent."""
    unreported: dict[Fault, float] = field(default_factory=dict)
    """When each fault began, by the monotonic clock. It can be made an alert only once the database takes writes."""
    _full_until: float = 0

    @property
    def trouble(self) -> Fault | None:
        """A full disk is no bar to lending, because reads go on working."""
        return self.fault or (Fault.FULL if time.monotonic() < self._full_until else None)

    def fail(self, fault: Fault) -> None:
        self.fault = fault
        self.unreported.setdefault(fault, time.monotonic())

    def note_full_disk(self) -> None:
        self._full_until = time.monotonic() + _FULL_SECONDS
        self.unreported.setdefault(Fault.FULL, time.monotonic())
