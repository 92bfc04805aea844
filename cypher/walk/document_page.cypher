// A page of the documents whose edges reach each entity, the most recent first.
UNWIND $ids AS id
MATCH (n:Entity {id: id})
WHERE n.workspace_id = $workspace AND ($groups IS NULL OR n.audience IS NULL OR any(g IN n.audience WHERE g IN $groups))
  AND ($ownTypes IS NULL OR n.type IN $ownTypes)
CALL (n) {
  MATCH (n)-[r:$any($types)]-(d:Document)
  WHERE r.retracted_at IS NULL AND coalesce(r.since, $asOf) <= $asOf AND coalesce(r.until, $asOf + 1) > $asOf
    AND d.removed_at IS NULL
    AND ($groups IS NULL OR all(x IN [r.audience, d.audience] WHERE x IS NULL OR any(g IN x WHERE g IN $groups)))
  WITH DISTINCT d, coalesce(d.occurred_at, $dawn) AS at
  WHERE $after IS NULL OR at < $after[0] OR at = $after[0] AND d.id > $after[1]
  WITH d, at ORDER BY at DESC, d.id LIMIT $limit
  RETURN collect([properties(d), at, d.id]) AS documents
}
RETURN id, documents
