// Delete some of a workspace's other nodes, whatever their label.
MATCH (n)
WHERE n.workspace_id = $workspace AND none(label IN labels(n) WHERE label IN $left_out)
WITH n LIMIT $limit
DETACH DELETE n
RETURN count(*) AS deleted
