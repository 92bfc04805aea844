// Documents whose last pass left a chunk unread.
MATCH (j:ExtractJob)
WHERE j.workspace_id = $workspace AND j.error IS NOT NULL
MATCH (d:Entity {id: j.id})
RETURN d.name AS title, j.error AS error ORDER BY title LIMIT $limit
