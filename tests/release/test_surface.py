"""What has been released stays. Additions pass, and removals, renames and new demands fail."""

import pytest

from tests.release import kept, surface
from tests.release.asking import ROOT

# In one process, `ask_again` puts the questions once for both files that use it.
pytestmark = pytest.mark.xdist_group("release")


@pytest.fixture(scope="module")
def today(ask_again):
    return surface.facts(ask_again(kept.FORMATS[-1], None))


@pytest.mark.parametrize(
    "kind", ["command", "flag", "setting", "route", "metric", "view", "python"]
)
def test_what_was_released_is_still_there(kind, today):
    released = {fact for fact in surface.recorded() if fact.split()[0] == kind}
    assert released

    if broken := surface.broken(released, today):
        pytest.fail("\n".join(["This would break what users rely on:", *broken]), False)


@pytest.mark.parametrize("gauge", ["trend_kafka_lag_records", "trend_kafka_stopped"])
def test_the_gauges_that_need_a_broker_keep_their_names(gauge):
    """A service with no Kafka topic does not show them, so this looks in the source."""
    sources = (ROOT / "monitor").rglob("*.py")
    assert any(f'"{gauge}"' in path.read_text(encoding="utf-8") for path in sources)
