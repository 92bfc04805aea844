// One hop from each entity. The limit has no order before it, so a hub gives up its first edges and no more are read.
UNWIND $ids AS id
MATCH (n:Entity {id: id})
WHERE n.workspace_id = $workspace AND ($groups IS NULL OR n.audience IS NULL OR any(g IN n.audience WHERE g IN $groups))
CALL (n) {
  MATCH (n)-[r:$any($types)]-(far)
  WHERE r.created_at <= $knownAt AND coalesce(r.retracted_at, $knownAt + 1) > $knownAt
    AND coalesce(r.since, $asOf) <= $asOf AND coalesce(r.until, $asOf + 1) > $asOf AND r.confidence >= $minConfidence
    AND ($farTypes IS NULL OR far.type IN $farTypes)
    AND ($groups IS NULL OR all(x IN [r.audience, far.audience] WHERE x IS NULL OR any(g IN x WHERE g IN $groups)))
  WITH r, far LIMIT $limit
  RETURN collect([properties(r), far.id, far.type, COUNT { (far)--() }, far.archived_at]) AS steps
}
RETURN id, steps
