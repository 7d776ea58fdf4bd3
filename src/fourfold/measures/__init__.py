"""Metrics: what each one is, and how its value, baseline and interval are estimated."""
