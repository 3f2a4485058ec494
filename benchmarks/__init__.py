"""Measurements of speed and accuracy. None of this is in the wheel."""
