// One whole hop from a frontier of [id, confidence]: each entity not seen before, by its surest edge, surest first.
UNWIND $frontier AS one
MATCH (n:Entity {id: one[0]})
USING INDEX n:Entity(id)
WHERE n.workspace_id = $workspace AND @visible(n)
CALL (n) {
  MATCH (n)-[r:$any($types)]-(far)
  WHERE @selected(r, far) AND NOT far.id IN $seen
  RETURN r, far
}
WITH far, r, one[1] * r.confidence AS confidence ORDER BY confidence DESC, r.id
WITH far, head(collect(r)) AS r, max(confidence) AS confidence
WITH far, r ORDER BY confidence DESC, far.id LIMIT $limit
RETURN collect([properties(r), far.id, far.type, far.archived_at]) AS steps
