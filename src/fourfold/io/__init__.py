"""Files, frames and engines, read as typed columns; and files written whole."""
