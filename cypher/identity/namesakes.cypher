// The people who go by each name, where there are several. A name counts only where all who read the person may read it.
UNWIND $keys AS key
CALL (key) {
  MATCH (a:Alias {workspace_id: $workspace, key: key})
  WHERE a.alias_type = 'canonical_name'
  MATCH (p:Entity {id: a.entity_id})
  WHERE p.type = 'person' AND (a.audience IS NULL OR a.audience = p.audience)
  WITH p LIMIT $limit
  WITH p ORDER BY p.audience IS NOT NULL, p.created_at, p.id
  RETURN collect(p {.id}) AS holders
}
WITH holders WHERE size(holders) > 1
RETURN holders
