// Take dead letters off the list: to be tried again, or discarded. The first SET locks each before it is read again.
MATCH (d:Delivery {status: 'dead'})
WHERE d.due_at IS NOT NULL AND d.workspace_id = $workspace
  AND ($ids IS NULL OR d.id IN $ids) AND ($names IS NULL OR d.name IN $names)
SET d.due_at = $now
WITH d WHERE d.status = 'dead'
SET d.status = CASE WHEN $retry THEN 'pending' ELSE 'done' END,
    d.body = CASE WHEN $retry THEN d.body END, d.error = CASE WHEN $retry THEN d.error END
RETURN d.id AS id, d.name AS name
