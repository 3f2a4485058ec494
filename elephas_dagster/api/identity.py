from elephas_dagster.identity.merges import distinct as distinct
from elephas_dagster.identity.merges import merge as merge
from elephas_dagster.identity.merges import resolve as resolve
from elephas_dagster.identity.merges import reviews as reviews
from elephas_dagster.identity.merges import unmerge as unmerge
