"""Plumbing that knows nothing of memory: times, text, paths, JSON and helper processes."""
