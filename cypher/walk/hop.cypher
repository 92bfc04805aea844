// One hop from each entity. There is no ORDER BY before the limit, so that a hub's other edges are never read.
UNWIND $ids AS id
MATCH (n:Entity {id: id})
WHERE n.workspace_id = $workspace AND @visible(n)
CALL (n) {
  MATCH (n)-[r:$any($types)]-(far)
  WHERE @selected(r, far)
  WITH r, far LIMIT $limit
  RETURN collect([properties(r), far.id, far.type, COUNT { (far)--() }, far.archived_at]) AS steps
}
RETURN id, steps
