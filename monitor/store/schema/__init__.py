"""The tables, a file per topic. A change here needs a migration."""

import importlib
import pkgutil

from sqlalchemy import MetaData

from monitor.store.schema.base import metadata


def all_tables() -> MetaData:
    for topic in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{topic.name}")
    return metadata
