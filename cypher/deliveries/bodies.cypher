// The bodies of these events, where they are still kept.
UNWIND $ids AS id
MATCH (d:Delivery {id: id})
WHERE d.workspace_id = $workspace AND d.body IS NOT NULL
RETURN id, d.body AS body
