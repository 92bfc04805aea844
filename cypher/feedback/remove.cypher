// Delete feedback. Another caller's needs an admin who has their groups.
UNWIND $ids AS id
MATCH (f:Feedback {id: id})
WHERE f.workspace_id = $workspace
  AND (f.actor = $caller OR ($admin AND ($groups IS NULL OR all(g IN f.groups WHERE g IN $groups))))
DELETE f
RETURN count(*) AS removed
