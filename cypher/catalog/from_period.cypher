// The listed entities with a date in a period. The index holds their sort keys, and so their types.
MATCH (e:Entity)
USING INDEX e:Entity(workspace_id, <date>, sort_key)
WHERE e.workspace_id = $workspace AND e.<date> >= $since AND e.<date> < $until AND e.sort_key IS NOT NULL
WITH e WHERE any(range IN $ranges WHERE e.sort_key > range[0] AND e.sort_key < range[1])
