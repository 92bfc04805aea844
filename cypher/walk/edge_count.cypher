// How many edges of each entity a listing holds, counted up to a cap.
UNWIND $ids AS id
MATCH (n:Entity {id: id})
WHERE n.workspace_id = $workspace AND @visible(n)
CALL (n) {
  MATCH (n)-[r:$any($types)]-(far)
  WHERE @selected(r, far)
  WITH r LIMIT $limit
  RETURN count(r) AS edges
}
RETURN id, edges
