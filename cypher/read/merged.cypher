// The entities that give way to each of these.
UNWIND $ids AS id
RETURN id, COLLECT {
  MATCH (m:Entity {canonical_id: id})
  WHERE m.workspace_id = $workspace AND ($groups IS NULL OR m.audience IS NULL OR any(g IN m.audience WHERE g IN $groups))
  RETURN properties(m) ORDER BY m.placeholder IS NOT NULL, m.id LIMIT $limit
} AS members
