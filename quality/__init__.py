"""Arrays in, numbers out: distances, views of a signal, and the gate."""
