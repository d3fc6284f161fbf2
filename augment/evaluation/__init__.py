"""Whether augmentation and transfer help on the user's own data, measured without leaks."""
