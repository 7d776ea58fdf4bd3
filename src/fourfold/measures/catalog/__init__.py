"""The definitions of the metrics. A file here is found by being here."""
