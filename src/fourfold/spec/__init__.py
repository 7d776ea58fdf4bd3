"""What a caller may ask for: roles, options and prices, each declared once."""
