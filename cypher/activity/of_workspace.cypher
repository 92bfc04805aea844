// Part of a feed: every document.
MATCH (d:Entity)
USING INDEX d:Entity(workspace_id, sort_key)
WHERE d.workspace_id = $workspace AND d.sort_key > '' AND d.version_id IS NOT NULL
RETURN d, null AS r
