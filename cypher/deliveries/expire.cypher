// Forget some of the events that were settled before a time.
MATCH (d:Delivery {status: 'done'})
WHERE d.due_at < $before
WITH d LIMIT $limit
DELETE d
RETURN count(*) AS deleted
