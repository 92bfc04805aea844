"""Erasure: the one act that overrides immutability and `knownAt`."""

from collections.abc import Sequence

from graph.database import Row
from graph.edges import fact_of
from graph.support import delete_entities
from graph.write import Write


async def erase_entities(write: Write, ids: Sequence[str]) -> list[str]:
    """Erase entities with their text, the evidence that cites or names them, and what rested only on that.

    Returns the ids of those that were there to erase.
    """
    await write.load(ids)
    found = [
        id_ for id_ in dict.fromkeys(ids) if (one := write.entities[id_]) and write.scope.reads(one.get("audience"))
    ]
    documents = [id_ for id_ in found if write.entity(id_).get("version_id")]
    evidence = await write.read_evidence("write/evidence_of_documents", documents)
    evidence += await write.read_evidence("write/evidence_of_entities", found)
    await erase_evidence(write, evidence)
    await delete_entities(write, found)
    await write.each("write/save_tombstones", "rows", ({"id": id_, "erased": True} for id_ in documents))
    for id_ in found:
        write.decide("entity", id_, "erased", "erasure was asked for")
    return found


async def erase_evidence(write: Write, evidence: Sequence[Row]) -> None:
    for one in evidence:
        write.facts[one["relationship_id"]] = fact_of(one)
        write.facts_to_forget.add(one["relationship_id"])
        write.to_support.update((one["from_id"], one["to_id"]))
        write.dirty = True
    await write.each("write/delete_evidence", "ids", {one["id"] for one in evidence})
