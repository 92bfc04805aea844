// Some of a workspace's entities.
MATCH (e:Entity)
WHERE e.workspace_id = $workspace
RETURN e.id AS id, e.audience AS audience LIMIT $limit
