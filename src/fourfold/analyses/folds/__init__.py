"""Results across the folds of a cross-validation."""
