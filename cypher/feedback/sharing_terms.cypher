// The caller's own feedback on queries that share a term with this one, the closest and then the latest first.
MATCH (f:Feedback {workspace_id: $workspace, actor: $caller})
WITH f, size([term IN f.terms WHERE term IN $terms]) AS shared
WHERE shared > 0
WITH f, toFloat(shared) / (size(f.terms) + size($terms) - shared) AS likeness
WHERE likeness >= $least
WITH f, likeness ORDER BY likeness DESC, f.updated_at DESC LIMIT $limit
MATCH (e:Entity {id: f.entity_id})
RETURN coalesce(e.canonical_id, e.id) AS id, f.useful AS useful, likeness ORDER BY likeness DESC, f.updated_at DESC
