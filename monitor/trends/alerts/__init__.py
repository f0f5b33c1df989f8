"""The alert rules, and the episodes that they give over a history."""
