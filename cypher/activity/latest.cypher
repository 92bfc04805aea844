// A page of the workspace's dated documents, read in the order of their index.
// With OR in place of the CASE, Neo4j seeks twice and loses that order.
MATCH (d:Entity)
USING INDEX d:Entity(workspace_id, occurred_at, sort_key)
WHERE d.workspace_id = $workspace AND d.occurred_at >= $since AND d.occurred_at <= $after[0]
  AND d.version_id IS NOT NULL AND CASE WHEN d.occurred_at = $after[0] THEN d.id > $after[1] ELSE true END AND <kept>
WITH d ORDER BY d.workspace_id DESC, d.occurred_at DESC, d.id LIMIT $limit
RETURN d.id AS id, d.occurred_at AS at, null AS edge
