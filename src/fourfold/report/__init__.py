"""The report on one model, and what every result can do: show itself and be saved."""
