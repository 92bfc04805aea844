"""Deciding review items."""

from collections.abc import Sequence

from graph.corrections import evidence_of_facts, give_verdict
from graph.database import Row
from graph.errors import InvalidInput, NotFound
from graph.merging import merge
from graph.review_queue import ACCEPTED, REJECTED
from graph.write import Write


async def decide_items(write: Write, ids: Sequence[str], accept: bool, reason: str | None) -> None:
    """Accept or reject each item. Deciding one the same way again changes nothing; a decision can be reversed."""
    rows = await write.each("review/visible", "ids", set(ids), groups=write.scope.groups)
    items: dict[str, Row] = {row["item"]["id"]: row["item"] for row in rows}
    if missing := [id_ for id_ in ids if id_ not in items]:
        raise NotFound(f"no review item has the id {missing[0][:64]!r}")
    status = ACCEPTED if accept else REJECTED
    pending = [item for item in items.values() if item["status"] != status]
    evidence = await evidence_of_facts(write, (item["fact_id"] for item in pending if item.get("fact_id")))
    suggestions = [item for item in pending if item["kind"] == "merge"]
    if any(item["status"] == ACCEPTED for item in suggestions):
        raise InvalidInput("a merge that was accepted is undone by unmergeEntity")

    for item in pending:
        ends = item["from_id"], item["to_id"]
        write.decide("review", item["id"], status, reason or "it was reviewed", *ends, audience=item.get("audience"))
        if item["kind"] != "merge":
            give_verdict(write, evidence[item["fact_id"]], accept)
    decided = {"status": status, "decided_at": write.now, "decided_by": write.scope.actor}
    await write.each("review/save", "rows", (item | decided for item in suggestions))
    for item in suggestions if accept else ():
        await merge(write, item["from_id"], item["to_id"], reason or "a suggested merge was accepted")
