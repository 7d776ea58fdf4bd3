"""The metrics over time: periods, incidents and drift."""
