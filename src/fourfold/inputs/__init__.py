"""Files, frames, arrays and engines become checked columns. All validation is here."""
