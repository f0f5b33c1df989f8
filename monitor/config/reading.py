from monitor.config.section import Section


class FieldSettings(Section):
    """Where a record keeps each part of a case."""


class InputSettings(Section):
    """How files spell their values."""
