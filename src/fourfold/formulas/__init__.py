"""Metrics as pure functions of sums. Each works on one value or on many replicates."""
