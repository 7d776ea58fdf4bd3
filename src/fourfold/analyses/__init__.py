"""One folder for each part of a report beyond its metrics."""
