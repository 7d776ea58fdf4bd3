"""Two classes, with scores or predicted labels."""
