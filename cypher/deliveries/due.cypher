// One source's events that are due, oldest first.
MATCH (d:Delivery {status: 'pending'})
WHERE d.due_at <= $now AND d.workspace_id = $workspace AND d.name = $name
WITH d ORDER BY d.received_at, d.id LIMIT $limit
RETURN d {.id, .name, .kind, .event_id, .type, .received_at, .attempts} AS delivery
