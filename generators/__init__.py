"""Arrays in, arrays out: the methods that make new windows."""
