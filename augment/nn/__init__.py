"""What every network shares: devices, training and stored weights."""
