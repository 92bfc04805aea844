// A page of a workspace's documents.
MATCH (d:Entity)
USING INDEX d:Entity(workspace_id, sort_key)
WHERE d.workspace_id = $workspace AND d.sort_key > $after AND d.version_id IS NOT NULL
WITH d ORDER BY d.workspace_id, d.sort_key LIMIT $limit
RETURN d.id AS id, d.sort_key AS key, EXISTS { (:ExtractJob {id: d.id}) } AS queued
