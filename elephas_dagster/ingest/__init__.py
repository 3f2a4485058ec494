"""Finds input files and reads them into signals, through one importer for each format."""
