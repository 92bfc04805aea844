// Drop the fingerprints of erased pages that have left their source.
MATCH (t:Tombstone {workspace_id: $workspace, origin: $origin})
WHERE t.page IN $ids
REMOVE t.simhash
