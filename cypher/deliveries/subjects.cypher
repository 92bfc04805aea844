// The documents that events have named since a time.
MATCH (d:Delivery {workspace_id: $workspace})
WHERE d.read_at >= $since
UNWIND d.subjects AS id
RETURN DISTINCT id
