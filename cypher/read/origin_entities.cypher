// What one origin declared and still has, other than documents, statements and beliefs.
MATCH (e:Entity {workspace_id: $workspace, origin: $origin})
WHERE e.basis = 'declared' AND e.stance IS NULL AND e.belief_type IS NULL AND e.removed_at IS NULL
RETURN [e.type, e.source, e.source_id] AS key, e.audience AS audience
