// Which of these are entities of the workspace.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
WHERE e.workspace_id = $workspace
RETURN id
