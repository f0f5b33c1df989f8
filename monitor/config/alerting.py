from monitor.config.section import Section


class AlertSettings(Section):
    """When to alert."""


class ReceiverSettings(Section):
    """Where alerts go."""
