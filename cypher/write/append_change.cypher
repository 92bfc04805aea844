// Record what this transaction did.
CREATE (:Change {
  workspace_id: $workspace, seq: $seq, created_at: $now, actor: $actor, entries_json: $entries,
  decided_ids: $decided
})
