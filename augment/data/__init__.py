"""`Windows`, and how they are validated, stored, selected and split."""
