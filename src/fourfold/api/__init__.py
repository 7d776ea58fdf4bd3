"""The Python interface: parse, call, return."""
