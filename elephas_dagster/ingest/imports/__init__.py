"""Imports the files that people already have. Each format is one module in formats/."""
