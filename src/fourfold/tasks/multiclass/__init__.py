"""Three classes or more."""
