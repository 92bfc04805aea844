// A new API key. It has a `workspace` and no `workspace_id`, since it is no part of that workspace's data.
MERGE (k:ApiKey {id: $key.id})
SET k = $key
