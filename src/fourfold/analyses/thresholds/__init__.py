"""The counts at other thresholds: the sweep, the curves and the review queue."""
