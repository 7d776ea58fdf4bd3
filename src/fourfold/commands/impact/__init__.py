"""What a controlled test shows, or how large it must be."""
