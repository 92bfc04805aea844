// How many edges of each entity hold, by type and direction, counted up to a cap on them all.
UNWIND $ids AS id
MATCH (n:Entity {id: id})
WHERE n.workspace_id = $workspace AND ($groups IS NULL OR n.audience IS NULL OR any(g IN n.audience WHERE g IN $groups))
RETURN id, COLLECT {
  MATCH (n)-[r]-(far)
  WHERE r.retracted_at IS NULL AND coalesce(r.since, $asOf) <= $asOf AND coalesce(r.until, $asOf + 1) > $asOf
    AND r.confidence >= $minConfidence
    AND ($groups IS NULL OR all(x IN [r.audience, far.audience] WHERE x IS NULL OR any(g IN x WHERE g IN $groups)))
  WITH r LIMIT $limit
  WITH type(r) AS type, CASE WHEN startNode(r) = n THEN 'out' ELSE 'in' END AS way, count(*) AS edges
  RETURN [type, way, edges]
} AS tallies
