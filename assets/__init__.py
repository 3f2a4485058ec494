"""Dagster's assets and their checks. There is one asset for each stage in elephas_dagster/pipeline/registry.py.

The assets, each with its inputs:

    contacts           -
    calendars          -
    mail               -
    notes              -
    chats              -
    outside_journals   -
    journals           -
    intake             -
    events             chats
    memories           events
    knowledge          events
    signals            journals, intake, knowledge, contacts, calendars, mail, outside_journals
    candidates         signals
    identity_clusters  candidates
    facts              identity_clusters
    profile            knowledge, facts
    inferences         facts
    chronicle          signals, identity_clusters, facts, inferences
    embeddings         events, facts
    fact_embeddings    facts
"""
