from monitor.config.section import Section


class ScorerSettings(Section):
    """How text becomes a score. A change takes effect at the next `monitor train`."""
