"""Every setting."""

from monitor.config.alerting import *  # noqa: F403
from monitor.config.exploring import *  # noqa: F403
from monitor.config.kafka import *  # noqa: F403
from monitor.config.reading import *  # noqa: F403
from monitor.config.scoring import *  # noqa: F403
from monitor.config.settings import *  # noqa: F403
from monitor.config.web import *  # noqa: F403
