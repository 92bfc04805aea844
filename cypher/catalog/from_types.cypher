// The listed entities of some types. Merged and removed ones have no sort key.
UNWIND $ranges AS range
MATCH (e:Entity)
USING INDEX e:Entity(workspace_id, sort_key)
WHERE e.workspace_id = $workspace AND e.sort_key > range[0] AND e.sort_key < range[1]
