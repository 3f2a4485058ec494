"""Finds patterns among facts. An inference never changes a fact, and goes when its support does."""
