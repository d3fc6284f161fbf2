"""Readers for recordings and window sets, and the stored formats."""
