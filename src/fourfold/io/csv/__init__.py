"""All that must be guessed about text: layout, encoding, numbers, dates and rows of totals."""
