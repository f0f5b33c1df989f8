"""A made-up stream of support tickets with a known story."""
