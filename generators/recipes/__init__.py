"""Generators that transform real windows: by one named transform, or by a recipe fitted to the data."""
