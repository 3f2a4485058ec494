"""Removes someone from all that Elephas stores, and keeps them out of what it reads later."""
