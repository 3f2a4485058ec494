"""Keeps a root whole over the years: backup, restore, adoption, recovery, retention and upgrades."""
