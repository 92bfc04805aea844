// The erased pages that an origin's source still held when it was last read, each with the fingerprint of its text.
MATCH (t:Tombstone {workspace_id: $workspace, origin: $origin})
WHERE t.simhash IS NOT NULL AND NOT EXISTS { (:Entity {id: t.page}) }
RETURN t.page AS id, t.simhash AS simhash
