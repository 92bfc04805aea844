// The rows that have each of these ids in their own tables, and whose ends the caller may read.
UNWIND $ids AS id
MATCH (s:SqlRow {workspace_id: $workspace, sql_id: id})
MATCH (a:Entity {id: s.subject_id}), (b:Entity {id: coalesce(s.object_id, s.subject_id)})
MATCH (x:Entity {id: coalesce(a.canonical_id, a.id)}), (y:Entity {id: coalesce(b.canonical_id, b.id)})
WHERE $groups IS NULL
  OR all(e IN [a, b, x, y] WHERE e.audience IS NULL OR any(g IN e.audience WHERE g IN $groups))
RETURN properties(s) AS row, properties(x) AS entity, head(COLLECT {
  MATCH (x)-[r]-(y)
  WHERE s.object_id IS NOT NULL AND s.fact_type IN [r.relationship_type, r.relation] AND r.retracted_at IS NULL
    AND (r.from_id = x.id OR NOT EXISTS { (x)-[o]->(y) WHERE type(o) = type(r) AND o.retracted_at IS NULL })
    AND ($groups IS NULL OR r.audience IS NULL OR any(g IN r.audience WHERE g IN $groups))
  RETURN properties(r) ORDER BY r.recency
}) AS edge
ORDER BY s.origin, s.table
