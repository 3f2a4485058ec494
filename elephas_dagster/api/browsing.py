"""Search, traversal and provenance."""

from elephas_dagster.browse import provenance, traversal
from elephas_dagster.browse import query as search
from elephas_dagster.pipeline.reading import on_root

query = on_root(search.query)
cypher = on_root(search.cypher)
traverse = on_root(traversal.traverse)
why = on_root(provenance.why)
