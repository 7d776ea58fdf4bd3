"""One folder for each kind of prediction. Only this package tells them apart by name."""
