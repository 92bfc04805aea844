// The workspaces whose cursor is behind.
MATCH (w:Workspace)
WHERE w.restoring IS NULL AND w.seq > 0
  AND NOT EXISTS { MATCH (c:ExtractCursor {workspace_id: w.id}) WHERE c.seq >= w.seq AND c.after IS NULL }
RETURN w.id AS workspace
