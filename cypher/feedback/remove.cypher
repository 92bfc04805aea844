// Delete feedback. Only the operator deletes another caller's.
UNWIND $ids AS id
MATCH (f:Feedback {id: id})
WHERE f.workspace_id = $workspace AND ($groups IS NULL OR f.actor = $caller)
DELETE f
RETURN count(*) AS removed
