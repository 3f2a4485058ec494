"""Recall, and packs for a prompt."""

from elephas_dagster.pipeline.reading import on_root
from elephas_dagster.retrieval import answers, subject_packs, turn_packs

recall = on_root(answers.recall)
inject = on_root(turn_packs.inject)
pack = on_root(subject_packs.pack)
route = on_root(subject_packs.route)
