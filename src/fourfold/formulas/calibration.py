"""Metrics of whether probabilities mean what they say."""
