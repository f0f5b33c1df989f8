"""The case, and reading one from a record or a file."""
