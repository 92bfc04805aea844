// One logged search. Only the operator sees another caller's.
MATCH (r:Retrieval {id: $id})
WHERE r.workspace_id = $workspace AND ($groups IS NULL OR r.actor = $caller)
RETURN properties(r) AS retrieval
