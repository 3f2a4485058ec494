from elephas_dagster.conversations.claim_decisions import correct as correct
from elephas_dagster.conversations.claim_decisions import dispute as dispute
from elephas_dagster.conversations.claim_decisions import forget as forget
from elephas_dagster.conversations.claim_decisions import list_claims as list_claims
from elephas_dagster.conversations.claim_decisions import remember as remember
