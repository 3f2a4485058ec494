"""What every kind of inference is built with."""

from collections.abc import Sequence

import msgspec

from elephas_dagster.common.text import digest
from elephas_dagster.model.ontology import HIGH, LOW, MED, Json
from elephas_dagster.model.rows import Inference


def inference(
    kind: str, key: Sequence[str], tier: int, description: str, about: Sequence[str], support: Sequence[str], more: Json
) -> Inference:
    """Make an inference. `key` says what it is about, so that its id stays while its support grows."""
    about_text, support_text, details = (msgspec.json.encode(value).decode() for value in (about, support, more))
    return Inference(
        f"inf_{digest(' '.join((kind, *key)))}", kind, tier, description, about_text, support_text, details
    )


def tier_for(support: int, least: int) -> int:
    return HIGH if support >= 2 * least else MED if support > least else LOW
