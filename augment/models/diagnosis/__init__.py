"""Classifiers that are trained on one set of conditions and used on another."""
