// The listed entities among some ids.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
WITH e WHERE e.workspace_id = $workspace AND e.sort_key IS NOT NULL
