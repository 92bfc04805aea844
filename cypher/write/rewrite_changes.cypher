// Replace the entries of Changes, which only erasure does.
UNWIND $rows AS row
MATCH (c:Change {workspace_id: $workspace, seq: row.seq})
SET c.entries_json = row.entries_json
