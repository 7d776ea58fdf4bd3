"""Frozen results and their JSON form. Nothing here computes."""
