"""The sums that every input is reduced to, and the row expressions that feed them."""
