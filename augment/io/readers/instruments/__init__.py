"""The formats of instruments and archives, one to a module."""
