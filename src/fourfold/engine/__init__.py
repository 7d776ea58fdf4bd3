"""Rows reduced to sums: row expressions, tallies, the score grid and the two back ends."""
