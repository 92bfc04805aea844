// The imports whose latest state came after one number and up to another, in that order.
MATCH (i:Import)
WHERE i.workspace_id = $workspace AND i.seq > $after AND i.seq <= $head
WITH i ORDER BY i.workspace_id, i.seq LIMIT $limit
RETURN properties(i) AS state
