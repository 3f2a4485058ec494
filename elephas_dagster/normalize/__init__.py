"""The normal forms in which names, identifiers and places are compared and looked up."""
