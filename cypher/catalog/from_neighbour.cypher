// The listed entities that have, or once had, an edge with one entity. The filter then tests the edge.
MATCH (anchor:Entity {id: $anchor})
MATCH (e)<edge>(anchor)
WITH DISTINCT e
WITH e WHERE e.workspace_id = $workspace AND e.sort_key IS NOT NULL
