// The listed entities at or below whatever one entity owns or once owned. The filter then tests the ownership.
MATCH (:Entity {id: $anchor})<-[:OWNED_BY]-(top)
MATCH (top)<-[:PART_OF*0..<depth>]-(e)
WITH DISTINCT e
WITH e WHERE e.workspace_id = $workspace AND e.sort_key IS NOT NULL
