// Forget how far a workspace's sources have read: all of them, or those that write to an origin or a source.
MATCH (s:SyncState {workspace_id: $workspace})
WHERE coalesce($origin, $source) IS NULL OR $origin IN s.origins OR $source = s.kind OR $source IN s.sources
DELETE s
