"""Random changes to batches of windows, as numpy arrays or as torch tensors on any device."""
