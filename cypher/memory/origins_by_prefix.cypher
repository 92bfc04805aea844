// The origins that start with a prefix, even those whose entities have all been removed.
MATCH (e:Entity)
USING INDEX e:Entity(workspace_id, origin)
WHERE e.workspace_id = $workspace AND e.origin STARTS WITH $prefix
  AND ($groups IS NULL OR e.audience IS NULL OR any(g IN e.audience WHERE g IN $groups))
RETURN DISTINCT e.origin AS origin ORDER BY origin
