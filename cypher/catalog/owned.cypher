// What some entities own, directly or through a container, and the changes that touch any of that.
UNWIND $ids AS id
MATCH (owner:Entity {id: id})<-[o:OWNED_BY]-(top)
WHERE owner.workspace_id = $workspace AND o.retracted_at IS NULL AND @holds(o, $now) AND @visible(owner, o, top)
MATCH (e) <inherits>{0,<depth>} (top)
WITH DISTINCT e
<with_changes>
