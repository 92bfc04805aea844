// A page of entities by type, then name. Merged and removed ones have no sort key.
MATCH (e:Entity)
USING INDEX e:Entity(workspace_id, sort_key)
WHERE e.workspace_id = $workspace AND e.sort_key > $after AND e.sort_key < $before
  AND ($placeholders OR e.placeholder IS NULL) AND @visible(e)
WITH e ORDER BY e.workspace_id, e.sort_key LIMIT $limit
RETURN properties(e) AS entity
