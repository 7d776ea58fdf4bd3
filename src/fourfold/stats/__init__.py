"""Intervals, jackknives, tests and fits, on arrays of sums."""
