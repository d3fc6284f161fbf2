"""Soft sensors: models that estimate a number from lagged inputs, also where it is seldom measured."""
