// The evidence of every fact with this start and type: for a single-valued type, these facts compete.
UNWIND $rows AS row
UNWIND [row.id] + COLLECT { MATCH (m:Entity {canonical_id: row.id}) RETURN m.id } AS id
MATCH (e:Evidence {from_id: id})
WHERE e.relationship_type = row.type
RETURN properties(e) AS evidence
