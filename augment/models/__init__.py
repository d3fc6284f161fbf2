"""The estimators: fault diagnosis, anomaly detection and regression."""
