// In each workspace, the corroborated candidates that have now stood long enough.
MATCH (b:Belief)
WHERE b.due_at <= $now
  AND NOT EXISTS { (w:Workspace {id: b.workspace_id}) WHERE w.restoring IS NOT NULL }
RETURN b.workspace_id AS workspace, collect(b.id)[..500] AS ids
