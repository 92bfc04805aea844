// In each workspace, some of the beliefs that were last evaluated under other rules.
MATCH (b:Belief)
WHERE coalesce(b.rules_hash, '') <> $rules AND ($workspace IS NULL OR b.workspace_id = $workspace)
  AND NOT EXISTS { (w:Workspace {id: b.workspace_id}) WHERE w.restoring IS NOT NULL }
RETURN b.workspace_id AS workspace, collect(b.id)[..500] AS ids
