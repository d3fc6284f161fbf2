"""Recordings and manifests, as users store them."""
