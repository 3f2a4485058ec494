"""What callers need from the layers below, to call an operation and to catch its refusal."""

from elephas_dagster.common.paths import Root
from elephas_dagster.errors import AmbiguousError, ElephasError, LockedError, NotFoundError
from elephas_dagster.model.conversation import EventType
from elephas_dagster.model.ontology import Depth

__all__ = ["AmbiguousError", "Depth", "ElephasError", "EventType", "LockedError", "NotFoundError", "Root"]
