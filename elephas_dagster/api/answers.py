from elephas_dagster.retrieval.answers import recall as recall
from elephas_dagster.retrieval.subject_packs import pack as pack
from elephas_dagster.retrieval.subject_packs import route as route
from elephas_dagster.retrieval.turn_packs import inject as inject
