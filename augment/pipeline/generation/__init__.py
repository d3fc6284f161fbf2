"""`generate`, in order: `request`, `fitting`, `filling` and `merging`. Start from `run`."""
