"""Cross-validation of estimators, on shared folds."""
