"""Seeded sets of invented journals, with their ground truth, for tests and benchmarks."""
