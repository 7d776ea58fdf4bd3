"""One page that works offline, reads without its script, prints, and fits a phone."""
