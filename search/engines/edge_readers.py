"""One keyword for Qdrant Edge in place of the three conditions that nearly every search has.

Edge checks each condition but one against every point, and again to count a word's points for IDF. With a single
condition, which its index answers alone, a search takes a third to a fifth as long.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from graph.model.times import FOREVER
from search.filters import TENANT_FIELD, AnyOf, Between, Clause

READERS = "readers"
_CURRENT = Between("valid_until", lowest=FOREVER)


def with_readers(payload: Mapping[str, Any]) -> Mapping[str, Any]:
    """A current entry is listed under its workspace, and under each of its audiences there."""
    if payload.get("valid_until", 0) < FOREVER:
        return payload
    workspace = payload[TENANT_FIELD]
    return {**payload, READERS: [workspace, *(workspace + audience for audience in payload["audience"])]}


def without_readers(payload: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in payload.items() if name != READERS}


def by_readers(where: Sequence[Clause]) -> Sequence[Clause]:
    """Equivalent clauses, with the workspace, audience and validity conditions replaced by one on `readers`."""
    lists = {one.field: one for one in where if isinstance(one, AnyOf) and not one.negated}
    workspaces, audiences = lists.get(TENANT_FIELD), lists.get("audience")
    if workspaces is None or _CURRENT not in where:
        return where
    endings = audiences.values if audiences else ("",)
    readers = AnyOf(READERS, tuple(workspace + ending for workspace in workspaces.values for ending in endings))
    return [readers, *(one for one in where if one not in (workspaces, audiences, _CURRENT))]
