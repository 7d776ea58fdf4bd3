"""One command a file. Each defines `command`, and imports its work only when it runs."""
