"""A workspace's facts as JSON Lines.

What a document states goes on its own line, so that a copy has the same evidence, and finds none of it a second time.
A relationship line repeats it for other readers, and an import passes over that line.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from graph.model.ids import digest
from graph.write.mentions import DETECTOR as MENTION
from ingest.export.jsonl.fields import audience_of, has_line, key_of, metadata_of, tidy, time_of
from ingest.export.snapshot import ALIAS, VERSION, ExportSnapshot, is_listed, supporting_evidence
from ingest.raw.spool import Json

CLAIM = "Claim"  # The spool's name for a document's stated relationship, which belongs to its version.


class Relationships:
    def __init__(self, snapshot: ExportSnapshot, left_out: Counter[str]) -> None:
        self._snapshot, self._left_out = snapshot, left_out
        for _, evidence in snapshot.facts():
            claims = ((one["id"], one["version_id"], claim) for one in evidence if (claim := self._claim(one)))
            snapshot.spool.put(CLAIM, list(claims))

    def stated_by(self, version: Json) -> list[Json]:
        return self._snapshot.spool.children(CLAIM, version["id"])

    def lines(self) -> Iterator[Json]:
        for edges, evidence in self._snapshot.facts():
            is_stated = any(map(self._is_stated, evidence))
            if not (edges or is_stated) and any("proposed" in one for one in evidence):
                self._left_out["relationships that are proposed or rejected"] += 1
            lines = [line for edge in edges for line in self._relationships(edge, supporting_evidence(edge, evidence))]
            yield from lines
            yield from filter(None, (self._ruling(one, bool(lines) or is_stated) for one in evidence))

    def _is_stated(self, evidence: Json) -> bool:
        return self._snapshot.spool.get(CLAIM, evidence["id"]) is not None

    def _claim(self, evidence: Json) -> Json | None:
        id_ = evidence.get("document_id")
        if evidence["asserted_by"] != id_ or not has_line(self._snapshot.entity(id_) or {}):
            return None
        limited = "audience" in evidence
        ends = {side: self._given_end(evidence[f"{side}_id"], limited) for side in ("from", "to")}
        if not all(ends.values()):
            return None
        return tidy(
            {side: end for side, end in ends.items() if evidence[f"{side}_id"] != id_}
            | {
                "type": evidence["relationship_type"],
                "evidenceType": evidence["evidence_type"],
                "offsets": [evidence[name] for name in ("offset_start", "offset_end") if name in evidence],
                "detectedBy": evidence["detected_by"],
                **{name: evidence.get(name) for name in ("relation", "confidence", "detector", "standing")},
                **{name: time_of(evidence.get(name)) for name in ("since", "until")},
            }
        )

    def _ruling(self, evidence: Json, is_written: bool) -> Json | None:
        """A person's ruling. Without it, a copy would restore an ended or rejected fact from a document's text."""
        if evidence.get("effect") not in ("ends", "accepts", "rejects"):
            return None
        ids = evidence["from_id"], evidence["to_id"]
        start, end = (self._given_end(id_, True) for id_ in ids)
        if not (start and end and (is_written or all(has_line(self._snapshot.entity(id_) or {}) for id_ in ids))):
            return None
        fact = {"from": start, "type": evidence["relationship_type"], "to": end, "relation": evidence.get("relation")}
        said = {"effect": evidence["effect"], "until": time_of(evidence.get("until")), "actor": evidence.get("actor")}
        said["recordedAt"] = time_of(evidence["created_at"])
        return {"kind": "ruling", "sourceId": digest(fact, said), **fact, **said}

    def _given_end(self, id_: str, limited: bool) -> Json | None:
        """An end as its evidence named it. An alias stays an alias, even if an entity now has it."""
        entity = self._snapshot.entity(id_)
        if entity and entity.get("placeholder") and "merged_into" not in entity:
            return self._alias_end(entity)
        entity = entity and self._snapshot.entity(entity.get("canonical_id", id_))
        if not entity or not (end := self._end(entity["id"], limited)):
            return None
        # An import may meet a public document here before its own line, and then needs its name.
        return end | {"name": entity["name"]} if "version_id" in entity and "audience" not in entity else end

    def _alias_end(self, placeholder: Json) -> Json | None:
        alias_type = placeholder["source_id"].partition(":")[0]
        known = self._snapshot.spool.children(ALIAS, placeholder["id"])
        if (value := next((one["value"] for one in known if one["alias_type"] == alias_type), None)) is None:
            return None
        name = None if placeholder["name"] == value else placeholder["name"]
        own = {"type": placeholder["type"], "name": name, "latent": placeholder.get("latent")}
        return tidy({"alias": {"type": alias_type, "value": value}, **own})

    def _end(self, id_: str, limited: bool) -> Json | None:
        entity = self._snapshot.entity(id_)
        if entity is None or not is_listed(entity):
            return None
        if entity.get("placeholder"):
            end = self._alias_end(entity)
            return end and end | {"name": entity["name"]}
        if has_line(entity):
            return key_of(entity)
        return key_of(entity) | {"name": entity["name"]} if limited and "text" not in entity else None

    def _relationships(self, edge: Json, evidence: Sequence[Json]) -> Iterator[Json]:
        """One line for each detector and audience, since a line has only one of each."""
        limited = "audience" in edge
        start, end = (self._end(edge[name], limited) for name in ("from_id", "to_id"))
        if not (start and end):
            self._left_out["relationships with an end that is left out"] += 1
            return
        fact = {"from": start, "type": edge["relationship_type"], "to": end, "relation": edge.get("relation")}

        def kind(one: Json) -> tuple[str, str, list[str], bool]:
            return one["detected_by"], one.get("detector", ""), audience_of(one) or [], self._is_stated(one)

        shown = sorted((one for one in evidence if "audience" in one or not limited), key=kind)
        for (detected_by, detector, audience, is_stated), group in groupby(shown, key=kind):
            if detector == MENTION and not is_stated and "until" not in edge:
                self._left_out["mentions, which an import finds again"] += 1
                continue
            own = list(group)
            cited = [found for one in own if (found := self._evidence(one))]
            if not is_stated:
                self._left_out["quotes from earlier versions"] += sum("version_id" in one for one in own) - len(cited)
            named = start, fact["type"], fact["relation"], end, edge.get("since"), audience or None
            yield {
                "kind": "relationship",
                "sourceId": digest(*named, detected_by, detector, is_stated),
                **fact,
                "weight": edge.get("weight"),
                "confidence": max(one["ceiling" if "ceiling" in one else "confidence"] for one in own),
                "detectedBy": detected_by,
                "detector": detector or None,
                "since": time_of(edge.get("since")),
                "until": time_of(edge.get("until")),
                "evidence": cited,
                "audience": audience,
                "inDocuments": is_stated or None,
                "metadata": metadata_of(edge),
            }

    def _evidence(self, evidence: Json) -> Json | None:
        """A line can cite only a document's current version."""
        document = self._snapshot.entity(evidence.get("document_id"))
        if not document or not is_listed(document) or document["version_id"] != evidence["version_id"]:
            return None
        said = {"document": key_of(document), "type": evidence["evidence_type"], "confidence": evidence["confidence"]}
        if "offset_start" in evidence:
            text = (self._snapshot.spool.get(VERSION, evidence["version_id"]) or {})["text"]
            start, end = evidence["offset_start"], evidence["offset_end"]
            said |= {"offsetStart": start, "offsetEnd": end, "quote": text[start:end]}
        return said
