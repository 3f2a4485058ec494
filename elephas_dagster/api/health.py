from elephas_dagster.pipeline.arrears import arrears as arrears
from elephas_dagster.pipeline.arrears import settle as settle
from elephas_dagster.pipeline.gauges import stats as stats
from elephas_dagster.pipeline.status import journal as journal
from elephas_dagster.pipeline.status import status as status
