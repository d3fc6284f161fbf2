"""`quality_report`."""
