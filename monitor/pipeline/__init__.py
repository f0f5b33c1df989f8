"""The running stages: ingest, consume, rebuild and evaluate."""
