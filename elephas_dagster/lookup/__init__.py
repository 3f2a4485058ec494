"""Finds what a name or an id means, and shows ledger rows as users see them."""
