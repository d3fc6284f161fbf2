"""One WGAN-GP per cluster."""
