from elephas_dagster.extraction.drafts import measure_extraction as measure_extraction
from elephas_dagster.extraction.drafts import propose as propose
