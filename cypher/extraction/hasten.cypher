// Make a workspace's later jobs due now.
MATCH (j:ExtractJob)
WHERE j.due_at > $now AND j.workspace_id = $workspace
SET j.due_at = $now
