// Entities as stored, merged or not, whoever may read them.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
WHERE e.workspace_id = $workspace
RETURN collect({entity: properties(e)}) AS all_rows
