"""Features, training, scoring and the frozen model."""
