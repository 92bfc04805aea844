// Entities by id, each followed to the one it was merged into.
UNWIND $ids AS id
MATCH (asked:Entity {id: id})
WHERE asked.workspace_id = $workspace
  AND ($groups IS NULL OR asked.audience IS NULL OR any(g IN asked.audience WHERE g IN $groups))
MATCH (e:Entity {id: coalesce(asked.canonical_id, id)})
WHERE $groups IS NULL OR e.audience IS NULL OR any(g IN e.audience WHERE g IN $groups)
RETURN id, properties(e) AS entity
