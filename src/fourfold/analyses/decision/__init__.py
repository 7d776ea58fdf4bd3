"""What to do with the model, in money."""
