// The next page of a workspace's entities.
MATCH (e:Entity)
USING INDEX e:Entity(id)
WHERE e.id > $after AND e.workspace_id = $workspace
RETURN e.id AS id, e.raw_pointer AS raw_pointer ORDER BY e.id LIMIT $limit
