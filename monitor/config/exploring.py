from pydantic import Field

from monitor.config.section import Section


class EmergingSettings(Section):
    """Groups of recent cases whose wording has surged."""

    enabled: bool = True
    """Whether `monitor run` looks for such groups."""
    strength: float = Field(35.0, ge=15, le=10_000)
    """How surprising a group's leading word must be, as a G statistic; lower finds more groups."""
    least_cases: int = Field(8, ge=3, le=1000)
    """How many cases must hold that word, copies of one text counting once."""
    history_days: int = Field(730, ge=1, le=3660)
    """How many days are scanned, back from the newest case."""
