"""Files, frames, arrays and engines, read as the columns that `inputs.table` describes."""
