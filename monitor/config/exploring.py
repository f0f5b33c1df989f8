from monitor.config.section import Section


class EmergingSettings(Section):
    """Groups of recent cases whose wording has surged."""
