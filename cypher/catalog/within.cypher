// Some entities, their parts at any depth, and the changes that touch any of those.
UNWIND $ids AS id
MATCH (top:Entity {id: id})
WHERE top.workspace_id = $workspace AND @visible(top)
MATCH (top) (()<-[p:PART_OF]-(part) WHERE p.retracted_at IS NULL AND @holds(p, $now) AND @visible(p, part)){0,<depth>} (e)
WITH DISTINCT e
<with_changes>
