// Delete some of a workspace's events, settled or not.
MATCH (d:Delivery {workspace_id: $workspace})
WHERE d.read_at IS NOT NULL
WITH d LIMIT $limit
DELETE d
RETURN count(*) AS deleted
