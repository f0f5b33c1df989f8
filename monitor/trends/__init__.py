"""Windows, estimates and alert rules over a model's stored histograms."""
