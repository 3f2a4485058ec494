"""Runs the stages of the features as passes under one lock, and reports on them."""
