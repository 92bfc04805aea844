// Drop the bodies that tell of an origin or a source. One that could not be read yet belongs to the origin if it
// names it, or if its webhook has never told of another.
UNWIND ['pending', 'dead'] AS status
MATCH (d:Delivery {status: status})
WHERE d.due_at IS NOT NULL AND d.workspace_id = $workspace
WITH d.name AS name, collect(d) AS waiting
CALL (name) {
  MATCH (n:Delivery|SyncState)
  WHERE n.workspace_id = $workspace AND n.name = name
  UNWIND n.origins AS origin
  RETURN collect(DISTINCT origin) AS known
}
UNWIND waiting AS d
WITH d, known
WHERE $source = d.kind OR $source IN d.sources OR $origin IN d.origins
  OR (NOT d.understood AND (known = [$origin] OR any(text IN $quotes WHERE toLower(d.body) CONTAINS text)))
SET d.status = 'done', d.due_at = $now
REMOVE d.body, d.error
