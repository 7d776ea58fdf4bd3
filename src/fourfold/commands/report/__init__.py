"""The report on one model, as a command. Its work is in `fourfold.report`."""
