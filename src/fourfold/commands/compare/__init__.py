"""Several models, measured on the same rows."""
