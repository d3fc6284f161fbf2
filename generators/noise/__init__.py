"""Real process trajectories under fresh Gaussian noise, for the default recipe and for very small clusters."""
