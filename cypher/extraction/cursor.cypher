// How far a workspace has fed the queue: the last Change, and the last document while it is still listing them.
MATCH (c:ExtractCursor {workspace_id: $workspace})
RETURN c.seq AS seq, c.after AS after
