// For a page of statements, the assertions that lead from each, or from a placeholder for it, to another statement.
MATCH (s:Entity)
USING INDEX s:Entity(workspace_id, sort_key)
WHERE s.workspace_id = $workspace AND s.sort_key > $after AND s.sort_key < 'statement!'
WITH s ORDER BY s.workspace_id, s.sort_key LIMIT $limit
RETURN s.sort_key AS sort_key, COLLECT {
  UNWIND [s.id] + COLLECT { MATCH (m:Entity {canonical_id: s.id}) RETURN m.id } AS id
  MATCH (e:Evidence {from_id: id})
  MATCH (far:Entity {id: e.to_id})
  WHERE far.type = 'statement' AND e.retracted_at IS NULL AND e.effect IS NULL AND e.proposed IS NULL
    AND ($groups IS NULL OR e.audience IS NULL OR any(g IN e.audience WHERE g IN $groups))
  RETURN properties(e)
} AS links
