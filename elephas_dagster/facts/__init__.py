"""Promotes clusters and links to nodes and facts that hold over time, and lets people assert and end them."""
