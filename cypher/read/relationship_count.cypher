// How many relationships hold in the workspace at an instant.
MATCH (a:Entity)
USING INDEX a:Entity(workspace_id, sort_key)
WHERE a.workspace_id = $workspace AND a.sort_key > ''
  AND ($groups IS NULL OR a.audience IS NULL OR any(g IN a.audience WHERE g IN $groups))
MATCH (a)-[r]->(b)
WHERE r.retracted_at IS NULL AND coalesce(r.since, $asOf) <= $asOf AND coalesce(r.until, $asOf + 1) > $asOf
  AND ($groups IS NULL OR all(x IN [r.audience, b.audience] WHERE x IS NULL OR any(g IN x WHERE g IN $groups)))
RETURN count(r) AS relationships
