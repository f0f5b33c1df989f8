"""What the service needs from a piece of work that it keeps running."""

from typing import Protocol


class Stage(Protocol):
    """Runs on a thread of its own. If `step` raises, it is called again after a growing pause."""

    name: str

    def step(self) -> float:
        """Do a few seconds' work at most, and return the seconds to wait before the next step."""
        ...

    def close(self) -> None:
        """Release what the stage holds. Called once, on the stage's own thread."""
        ...
