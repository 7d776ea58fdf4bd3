"""Items that are already graded, by pass and fail or by a number."""
