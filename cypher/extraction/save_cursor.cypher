// Only under the workspace's lock, which keeps it to one cursor.
MERGE (c:ExtractCursor {workspace_id: $workspace})
SET c.seq = $seq, c.after = $after
