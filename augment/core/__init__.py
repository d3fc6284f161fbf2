"""Errors, progress, threads and jobs, and safe files: what every other layer builds on."""

__version__ = "0.2.0"
