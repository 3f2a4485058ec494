"""Captures events."""

from elephas_dagster.conversations.capture import extract

__all__ = ["extract"]
