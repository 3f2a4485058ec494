"""Tallies candidates, clusters those that are the same thing, and lets people merge and part them."""
