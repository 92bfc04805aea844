// What one origin declared and still has, other than documents and statements.
MATCH (e:Entity {workspace_id: $workspace, origin: $origin})
WHERE e.basis = 'declared' AND e.stance IS NULL AND e.removed_at IS NULL
RETURN [e.type, e.source, e.source_id] AS key, e.audience AS audience
