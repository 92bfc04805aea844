// The state of these sources, and whether a process is running each now.
UNWIND $ids AS id
MATCH (s:SyncState {id: id})
OPTIONAL MATCH (l:Lease {id: $lease_prefix + id})
RETURN s {.*, running: s.run IS NOT NULL AND l.holder IS NOT NULL AND l.expires_at > timestamp() * 1000} AS state
