"""Errors that a user can act on. Their messages are shown as they are, with no traceback."""


class MonitorError(Exception):
    """Something failed for a reason that the message names. Commands exit with 1."""


class UsageError(MonitorError, ValueError):
    """A wrong flag, setting or argument. Commands exit with 2, and the API answers 400."""


class InputError(MonitorError, ValueError):
    """A file or record that cannot be read."""


class NotFoundError(MonitorError):
    """The issue, model or case that was asked for does not exist."""


class StoreError(MonitorError):
    """The store cannot be used: it is damaged, full, or from a newer release."""


class UnavailableError(MonitorError):
    """The database, broker or registry is away or busy. Trying again later may work."""


class ConflictError(UnavailableError):
    """Another writer got there first. Nothing was written; read again and retry."""
