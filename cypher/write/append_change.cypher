// Raise the workspace's sequence number and record what this transaction did.
MATCH (w:Workspace {id: $workspace})
SET w.seq = $seq, w.updated_at = $now
CREATE (:Change {
  workspace_id: $workspace, seq: $seq, created_at: $now, actor: $actor, entries_json: $entries,
  decided_ids: $decided
})
