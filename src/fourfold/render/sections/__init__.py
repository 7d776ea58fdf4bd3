"""What each part of a result says, as blocks that every format can write."""
