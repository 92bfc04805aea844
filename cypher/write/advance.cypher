// Raise the workspace's sequence number.
MATCH (w:Workspace {id: $workspace})
SET w.seq = $seq, w.updated_at = $now
