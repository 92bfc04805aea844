// The suggested merges that name one of these entities, or one merged into it.
UNWIND $ids AS canonical
UNWIND [canonical] + COLLECT { MATCH (m:Entity {canonical_id: canonical}) RETURN m.id } AS id
CALL (id) {
  MATCH (i:ReviewItem {from_id: id}) RETURN i
  UNION
  MATCH (i:ReviewItem {to_id: id}) RETURN i
}
WITH DISTINCT i WHERE i.kind = 'merge'
RETURN properties(i) AS item ORDER BY i.created_at, i.id
