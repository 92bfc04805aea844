// Part of a feed: the documents of a period.
MATCH (d:Entity)
USING INDEX d:Entity(workspace_id, occurred_at, sort_key)
WHERE d.workspace_id = $workspace AND d.occurred_at >= $since AND d.occurred_at < $until
  AND d.sort_key IS NOT NULL AND d.version_id IS NOT NULL
RETURN d, null AS r
