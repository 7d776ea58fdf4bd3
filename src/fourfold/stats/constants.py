"""Constants that decide verdicts and intervals, each with the study that set it."""

SIGNIFICANCE = 0.05
"""The conventional level of a test: the share of sound models on which it may raise an alarm."""
