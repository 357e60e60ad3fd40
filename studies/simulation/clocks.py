"""The two ways in which time passes for a simulated participant."""

import time
from dataclasses import dataclass, field
from typing import Protocol

from studies.participation.access import CLOCK_HEADER


class Clock(Protocol):
    # How long an event may lie in the outbox.
    batch_seconds: float

    def now(self) -> float: ...

    def spend(self, seconds: float) -> None:
        """Read, think or type."""

    def wait(self, seconds: float) -> None:
        """Wait for something that the server times."""

    def headers(self) -> dict[str, str]: ...


@dataclass
class VirtualClock:
    """Moves only when told to. The server follows it for simulated participants alone."""

    batch_seconds: float = 120
    seconds: float = 0
    start: float = field(default_factory=time.time)

    def now(self) -> float:
        return self.seconds

    def spend(self, seconds: float) -> None:
        self.seconds += seconds

    def wait(self, seconds: float) -> None:
        self.seconds += max(seconds, 0)

    def headers(self) -> dict[str, str]:
        return {CLOCK_HEADER: f"{self.start + self.seconds - time.time():.3f}"}


@dataclass
class RealClock:
    """`pace` is the share of a person's time that each action takes: 0 never pauses."""

    pace: float = 1
    batch_seconds: float = 2

    def now(self) -> float:
        return time.monotonic()

    def spend(self, seconds: float) -> None:
        time.sleep(seconds * self.pace)

    def wait(self, seconds: float) -> None:
        time.sleep(max(seconds, 0))

    def headers(self) -> dict[str, str]:
        return {}
