// Delete the next entities, and have the indexes drop them.
MATCH (e:Entity)
USING INDEX e:Entity(id)
WHERE e.id > $after AND e.workspace_id = $workspace
WITH e, e.id AS id ORDER BY id LIMIT $limit
DETACH DELETE e
FOREACH (index IN $indexes | CREATE (:IndexJob {
  workspace_id: $workspace, entity_id: id, index: index, generation: $seq, queued_at: $now, chunks: 1, fresh: false
}))
RETURN max(id) AS last
