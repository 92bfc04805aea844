// What is selected of each entity. One that was merged stands for the entity that it gave way to.
UNWIND $ids AS id
MATCH (asked:Entity {id: id})
WHERE asked.workspace_id = $workspace
  AND ($groups IS NULL OR asked.audience IS NULL OR any(g IN asked.audience WHERE g IN $groups))
MATCH (n0:Entity {id: coalesce(asked.canonical_id, id)})
WHERE $groups IS NULL OR n0.audience IS NULL OR any(g IN n0.audience WHERE g IN $groups)
RETURN id, <selected> AS selected
