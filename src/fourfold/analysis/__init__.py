"""From a source's sums to frozen results."""
