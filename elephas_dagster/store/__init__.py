"""The ledger: its file, its lock, its migrations, and the tables that several features read."""
