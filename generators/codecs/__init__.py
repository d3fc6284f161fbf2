"""The split of work between measurement and learning.

Ten windows can show a spectrum, a rhythm or a mean course, but they cannot teach one to a network. A codec
measures those, and leaves a network what varies around them.
"""
