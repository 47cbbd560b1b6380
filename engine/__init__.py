"""k-nearest neighbors in numpy. Nothing here imports Qt or prints."""
