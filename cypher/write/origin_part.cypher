// Some of the entities that came from an origin, documents first.
MATCH (e:Entity {workspace_id: $workspace, origin: $name})
RETURN e.id AS id ORDER BY e.version_id IS NULL LIMIT $limit
