// The evidence that each belief is derived from a document, with that document's type, source and date.
UNWIND $ids AS id
RETURN id, COLLECT {
  MATCH (e:Evidence {from_id: id})
  WHERE e.relationship_type = 'DERIVED_FROM' AND e.retracted_at IS NULL
    AND (e.effect IS NOT NULL OR e.document_id = e.to_id)
  MATCH (d:Entity {id: e.to_id})
  OPTIONAL MATCH (v:Version {id: e.version_id})
  RETURN e {.*, document: [d.type, d.source], dated: coalesce(v.occurred_at, v.updated_at)}
} AS evidence
