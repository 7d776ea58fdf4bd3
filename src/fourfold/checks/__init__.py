"""The checks that find what makes a weak model look brilliant, and the release gate."""
