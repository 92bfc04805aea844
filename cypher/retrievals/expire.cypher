// Delete some of the searches that were logged before a time.
MATCH (w:Workspace)
MATCH (r:Retrieval {workspace_id: w.id})
WHERE r.created_at < $before
WITH r LIMIT $limit
DELETE r
RETURN count(*) AS deleted
