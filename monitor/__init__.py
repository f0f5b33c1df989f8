"""Quantify streams of text cases."""
