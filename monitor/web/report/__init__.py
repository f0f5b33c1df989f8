"""The report: one HTML file that needs no script, no network and no store."""
