"""The pipeline as estimators: encode, scale, search, prune and train."""
