"""Checks of the arrays that scikit-learn's functions take. Only NumPy is loaded."""
