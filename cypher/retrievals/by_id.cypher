// One logged search. Another caller's needs an admin who has their groups.
MATCH (r:Retrieval {id: $id})
WHERE r.workspace_id = $workspace
  AND (r.actor = $caller OR ($admin AND ($groups IS NULL OR all(g IN r.groups WHERE g IN $groups))))
RETURN properties(r) AS retrieval
