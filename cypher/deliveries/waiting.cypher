// The sources that have an event due.
MATCH (d:Delivery {status: 'pending'})
WHERE d.due_at <= $now
RETURN DISTINCT d.workspace_id AS workspace, d.name AS name
