"""The representation that all the networks share: a signal as weights on its nearest real neighbours."""
