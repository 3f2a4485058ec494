"""Drafts of facts from text."""

from elephas_dagster.extraction.drafts import measure_extraction, propose

__all__ = ["measure_extraction", "propose"]
