"""Reads statements from text."""
