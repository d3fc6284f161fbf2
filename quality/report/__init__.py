"""Compare candidates with real windows, in figures and in pictures."""
