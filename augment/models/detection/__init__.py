"""Anomaly detection: models of healthy windows, and the threshold on their errors."""
