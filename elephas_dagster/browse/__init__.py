"""Lets people look through the memory: search, evidence, neighbourhoods, the diary and the review queues."""
