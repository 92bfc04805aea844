// How many entities lie between two sort keys, and how many of those are documents.
MATCH (e:Entity)
USING INDEX e:Entity(workspace_id, sort_key)
WHERE e.workspace_id = $workspace AND e.sort_key > $after AND e.sort_key < $before
  AND ($placeholders OR e.placeholder IS NULL) AND @visible(e)
WITH e LIMIT $limit
RETURN count(e) AS entities, count(e.version_id) AS documents
