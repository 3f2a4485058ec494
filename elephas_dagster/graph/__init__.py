"""Chronicle, the LadybugDB graph: its schema, how it is built and swapped in, Cypher and export."""
