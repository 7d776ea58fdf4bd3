"""From typed columns to a checked sample: profile, screen, labels and splits."""
