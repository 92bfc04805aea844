// Rows as they were last kept.
UNWIND $ids AS id
MATCH (s:SqlRow {id: id})
RETURN id, s.digest AS digest, s.alias_ids AS alias_ids
