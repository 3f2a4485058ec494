"""Floors on the precision and recall of matching, on small seeded data with a known truth."""

from datetime import UTC, datetime

from benchmarks.generators.history import write_history
from benchmarks.generators.typos import write_registry
from benchmarks.identity import b_cubed


def test_people_in_a_history_of_journals_are_told_apart_and_brought_together(memory):
    truth = write_history(memory.root.path, journals=1500, seed=2, end=datetime(2025, 6, 1, tzinfo=UTC))
    memory.deep()
    precision, recall = b_cubed(memory.root, truth)
    assert precision >= 0.995
    assert recall >= 0.93


def test_a_registry_with_typos_is_deduplicated(memory):
    truth = write_registry(memory.root.path, people=300, seed=2)
    memory.deep()
    precision, recall = b_cubed(memory.root, truth)
    assert precision >= 0.999
    assert recall >= 0.96
