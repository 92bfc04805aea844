// Start a run, which answers every request made so far. A full listing that was asked for stays owed until it is made.
MERGE (s:SyncState {id: $id})
SET s.workspace_id = $workspace, s.name = $name, s.kind = $kind, s.run = $run, s.started_at = $now
REMOVE s.requested
RETURN s {.*} AS state
