"""What the tasks with classes share."""
