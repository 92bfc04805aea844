// The edges that join each pair of entities directly. Both ends come from a walk that the caller may read.
UNWIND $pairs AS pair
MATCH (a:Entity {id: pair[0]}), (b:Entity {id: pair[1]})
WHERE a.workspace_id = $workspace
CALL (a, b) {
  MATCH (a)-[r:$any($types)]-(b)
  WHERE r.created_at <= $knownAt AND coalesce(r.retracted_at, $knownAt + 1) > $knownAt
    AND coalesce(r.since, $asOf) <= $asOf AND coalesce(r.until, $asOf + 1) > $asOf
    AND ($groups IS NULL OR r.audience IS NULL OR any(g IN r.audience WHERE g IN $groups))
  RETURN r LIMIT 20
}
RETURN properties(r) AS edge
