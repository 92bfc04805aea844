// A page of dead letters, oldest first.
MATCH (d:Delivery {status: 'dead'})
WHERE d.due_at IS NOT NULL AND d.workspace_id = $workspace AND ($name IS NULL OR d.name = $name)
  AND ($after IS NULL OR d.received_at > $after[0] OR (d.received_at = $after[0] AND d.id > $after[1]))
WITH d ORDER BY d.received_at, d.id LIMIT $limit
RETURN d {.id, .name, .kind, .event_id, .type, .received_at, .attempts, .failed_at, .error} AS delivery,
  d.received_at AS at, d.id AS id
