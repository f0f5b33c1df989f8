from monitor.config.section import Section


class KafkaSettings(Section):
    """The topics that `monitor run` consumes."""
