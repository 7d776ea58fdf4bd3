"""The fastest routes from whole arrays to the sums that a metric needs."""
