// Part of a feed: the documents with an edge to one of the entities, and the commits in the logs of its files.
// A change that only names a piece of a repository did not change it.
UNWIND $entities AS id
MATCH (part:Entity {id: id})<-[r]-(d:Document)
USING INDEX part:Entity(id)
WHERE part.workspace_id = $workspace AND r.retracted_at IS NULL AND @holds(r, $asOf) AND @visible(part, r)
  AND NOT (type(r) IN $passing AND part.source = 'git' AND d.type IN ['commit', 'pull_request'])
RETURN d, r
UNION ALL
UNWIND $logged AS id
MATCH (d:Entity {id: id})
WHERE d.workspace_id = $workspace
RETURN d, null AS r
