// Delete some of a workspace's logged searches, and note the time for those that are yet to be written.
MERGE (w:Workspace {id: $workspace})
ON CREATE SET w.seq = 0, w.created_at = $now, w.updated_at = 0
SET w.erased_at = $now
WITH w
MATCH (r:Retrieval {workspace_id: $workspace})
WHERE r.created_at <= $now
WITH r LIMIT $limit
DELETE r
RETURN count(*) AS deleted
