// The earliest date of each entity's edges, among as many as are read.
UNWIND $ids AS id
MATCH (n:Entity {id: id})
WHERE n.workspace_id = $workspace AND ($groups IS NULL OR n.audience IS NULL OR any(g IN n.audience WHERE g IN $groups))
CALL (n) {
  MATCH (n)-[r]-(far)
  WHERE r.retracted_at IS NULL
    AND ($groups IS NULL OR all(x IN [r.audience, far.audience] WHERE x IS NULL OR any(g IN x WHERE g IN $groups)))
  WITH r LIMIT $limit
  RETURN min(coalesce(r.since, r.until)) AS at
}
RETURN id, at
