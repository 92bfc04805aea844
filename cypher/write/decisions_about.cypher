// The Changes that hold a decision about any of these.
MATCH (c:Change)
USING INDEX c:Change(workspace_id, seq)
WHERE c.workspace_id = $workspace AND c.seq > 0 AND any(id IN c.decided_ids WHERE id IN $ids)
RETURN c.seq AS seq, c.entries_json AS entries_json
