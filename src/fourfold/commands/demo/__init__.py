"""A report on simulated rows."""
