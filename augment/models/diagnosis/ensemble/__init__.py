"""The default diagnoser: several classifiers, weighted by how they do on held-out windows of the case at hand."""
