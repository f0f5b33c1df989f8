"""Schema, migrations and transactions. All SQL is here; nothing here scores a case."""
