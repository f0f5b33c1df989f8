"""What the service needs from a piece of work that it keeps running."""

import math
from abc import ABC, abstractmethod
from typing import Protocol

from monitor.cases.days import Clock
from monitor.config import Settings
from monitor.store.engine.database import Store
from monitor.store.workers import leases

LEASE_SECONDS = 30
"""Beyond the next step's expected end. After a crash, another worker waits about this long."""
SHORTEST_WAIT_SECONDS = 10
LONGEST_WAIT_SECONDS = 60


class Stage(Protocol):
    """Runs on a thread of its own. If `step` raises, it is called again after a growing pause."""

    name: str

    def step(self) -> float:
        """Do a few seconds' work at most, and return the seconds to wait before the next step."""
        ...

    def close(self) -> None:
        """Release what the stage holds. Called once, on the stage's own thread."""
        ...


class LeasedStage:
    """A stage that every worker has, and that only the holder of the lease on its name runs."""

    name: str

    def __init__(self, store: Store, clock: Clock) -> None:
        self._store, self._clock, self._holder = store, clock, leases.new_holder()
        self._held_until = -math.inf

    def close(self) -> None:
        self._held_until = -math.inf
        with self._store.writing() as db:
            leases.release(db, self.name, self._holder)

    def _lead(self, seconds: float) -> bool:
        """Take or renew the lease for this long. False if another worker has it."""
        with self._store.writing() as db:
            return leases.acquire(db, self.name, self._holder, self._clock(), seconds)

    def _keep_leading(self, seconds: float) -> bool:
        """`_lead` for a stage that steps often: it writes only once half the lease has gone."""
        now = self._clock()
        if self._held_until - now < seconds / 2:
            self._held_until = now + seconds if self._lead(seconds) else -math.inf
        return self._held_until > now


class PeriodicStage(LeasedStage, ABC):
    """Repeats `_work` every few seconds on a small store, and once a minute on a large one."""

    def __init__(self, store: Store, settings: Settings, clock: Clock) -> None:
        super().__init__(store, clock)
        self._settings, self._spent = settings, 0.0

    def step(self) -> float:
        started = self._clock()
        if not self._lead(LEASE_SECONDS + 2 * self._spent):
            return SHORTEST_WAIT_SECONDS
        try:
            self._work()
        finally:
            # Kept on failure too, or two slow workers would oust each other for ever.
            self._spent = self._clock() - started
        wait = max(SHORTEST_WAIT_SECONDS, self._rest())
        if wait > LEASE_SECONDS / 2:
            self._lead(LEASE_SECONDS + wait + 2 * self._spent)
        return wait

    def _rest(self) -> float:
        """The seconds to wait after a step that took `_spent`."""
        return min(10 * self._spent, LONGEST_WAIT_SECONDS - self._spent)

    @abstractmethod
    def _work(self) -> None: ...
