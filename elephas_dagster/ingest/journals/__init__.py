"""Reads skills' journals and intake files, in all the forms that producers write."""
