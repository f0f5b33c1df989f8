"""Gauges, history for Prometheus, the JSON API and the pages."""
