from monitor.config.section import Section


class WebSettings(Section):
    """Where `monitor run` listens, and who may use it."""
