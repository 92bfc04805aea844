// Some of the entities that a source wrote in their own right.
MATCH (e:Entity)
WHERE e.workspace_id = $workspace AND e.source = $name AND e.basis <> 'implied'
RETURN e.id AS id LIMIT $limit
