// Part of a feed: the documents that these people wrote.
UNWIND $people AS id
MATCH (person:Entity {id: id})<-[r:AUTHORED_BY]-(d:Document)
USING INDEX person:Entity(id)
WHERE person.workspace_id = $workspace AND r.retracted_at IS NULL AND @holds(r, $asOf) AND @visible(person, r)
RETURN d, r
