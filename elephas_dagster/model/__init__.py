"""The types that all features share: the ontology, predicates, records, signals, decisions and ledger rows."""
