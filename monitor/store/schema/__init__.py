"""The tables, a file per topic."""
