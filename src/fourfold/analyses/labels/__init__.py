"""Whether a classifier's labels can be taken as they stand."""
