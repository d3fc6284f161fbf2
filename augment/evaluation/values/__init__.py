"""Whether transfer helps a soft sensor on the user's own data, measured without leaks."""
