"""Summaries: sums on a fixed grid, which can be saved, added up and reported on without rows."""
