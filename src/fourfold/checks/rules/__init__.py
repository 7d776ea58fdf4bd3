"""One rule a file. Each defines `RULE`, and is found by being here."""
