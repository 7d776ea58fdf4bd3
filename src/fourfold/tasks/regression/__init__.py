"""A predicted number."""
