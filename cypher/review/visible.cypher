// Review items by id, where the caller may read them and both their ends.
UNWIND $ids AS id
MATCH (i:ReviewItem {id: id})
MATCH (a:Entity {id: i.from_id}), (b:Entity {id: i.to_id})
WHERE i.workspace_id = $workspace
  AND ($groups IS NULL OR all(x IN [i.audience, a.audience, b.audience] WHERE x IS NULL OR any(g IN x WHERE g IN $groups)))
RETURN properties(i) AS item
