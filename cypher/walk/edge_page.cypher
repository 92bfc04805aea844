// A page of each entity's edges, the latest to begin first. With no $asOf, ended and future ones are included.
// Null for a hub, whose edges are too many to sort.
UNWIND $ids AS id
MATCH (n:Entity {id: id})
WHERE n.workspace_id = $workspace AND ($groups IS NULL OR n.audience IS NULL OR any(g IN n.audience WHERE g IN $groups))
RETURN id, CASE WHEN COUNT { (n)-[r:$any($types)]-() } <= $hub THEN COLLECT {
  MATCH (n)-[r:$any($types)]-(far)
  WHERE (r.recency > $after[0] OR r.recency = $after[0] AND r.id > $after[1])
    AND r.created_at <= $knownAt AND coalesce(r.retracted_at, $knownAt + 1) > $knownAt
    AND ($asOf IS NULL OR coalesce(r.since, $asOf) <= $asOf AND coalesce(r.until, $asOf + 1) > $asOf)
    AND r.confidence >= $minConfidence AND ($farTypes IS NULL OR far.type IN $farTypes)
    AND ($groups IS NULL OR all(x IN [r.audience, far.audience] WHERE x IS NULL OR any(g IN x WHERE g IN $groups)))
  WITH r ORDER BY r.recency, r.id LIMIT $limit
  RETURN properties(r)
} END AS edges
