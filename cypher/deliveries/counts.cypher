// How many events of each source wait, and how many are dead, in one workspace or in all.
UNWIND ['pending', 'dead'] AS status
MATCH (d:Delivery {status: status})
WHERE d.due_at IS NOT NULL AND ($workspace IS NULL OR d.workspace_id = $workspace)
RETURN d.name AS name, status, count(*) AS events
