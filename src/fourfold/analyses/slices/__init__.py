"""The metrics in each slice of the rows, and the search for weak ones."""
